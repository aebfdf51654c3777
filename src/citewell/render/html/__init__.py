"""The report view: an article whose every sentence opens its source at the quoted words."""

from citewell.render.html.bundling import ASSETS
from citewell.render.html.page import to_fragment, to_html

__all__ = ["ASSETS", "to_fragment", "to_html"]
