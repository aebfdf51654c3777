"""Fills the templates with a report."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from citewell.evidence.report import SIGNATURE, Report
from citewell.evidence.sources import Reading, Source
from citewell.evidence.text import sha256, shorten
from citewell.render import naming
from citewell.render import wording as common
from citewell.render.html import wording
from citewell.render.html.article import Article
from citewell.render.html.bundling import bundle, content_policy
from citewell.render.links import address_of, link_to

if TYPE_CHECKING:
    from jinja2 import Environment


def to_html(report: Report, reading_of: Callable[[Source], Reading]) -> str:
    """One file that makes no request. Of each source it holds only the text around the quotes."""
    style, script = bundle("view.css"), bundle("view.js")
    page = {"style": style, "script": script, "policy": content_policy(style, script)}
    return _templates().get_template("page.html").render(_context(report, reading_of), **page)


def to_fragment(report: Report, reading_of: Callable[[Source], Reading]) -> str:
    """The view for a page that loads `view.css` and `view.js` from `ASSETS`."""
    return _templates().get_template("report.html").render(_context(report, reading_of))


def _context(report: Report, reading_of: Callable[[Source], Reading]) -> dict[str, Any]:
    # Every id starts with this, so that several reports can share a page.
    key = sha256("\n".join([report.id, report.question, *(c.text for c in report.claims())]))
    report = naming.without_folders(report)
    return {
        "report": report,
        "article": Article(report, reading_of),
        "key": f"r{key[:6]}",
    }


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(wording=wording, common=common, naming=naming)
    templates.globals.update(address_of=address_of, link_to=link_to, signature=SIGNATURE)
    templates.filters.update(shorten=shorten)
    return templates
