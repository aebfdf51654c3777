"""Pages made by a documentation generator, which mark their main text and need no guessing.

On such a page the rules for articles take five times as long, drop short definitions, and take the
menu for the text where there is little else.
"""

import re

from lxml.etree import _Element as Element

from citewell.readers.markup import drop_unseen

_GENERATORS = re.compile(
    r"\b(?:docutils|sphinx|doctools|documentation_options|mkdocs|docusaurus|rustdoc|javadoc|antora"
    r"|vitepress|starlight)\b",
    re.IGNORECASE,
)
_SIGNS = "//meta[@name='generator']/@content|/html/head/script/@src"
# Tables of contents, indexes, and the marks that link to a heading or to source code.
_WAYFINDING = frozenset(
    "toctree-wrapper contents toc indextable headerlink hash-link header-anchor "
    "viewcode-link".split()
)


def manual_text(root: Element) -> Element | None:
    """The main text without its tables of contents; None if the page is of another kind."""
    if not any(map(_GENERATORS.search, root.xpath(_SIGNS))):
        return None
    regions = root.xpath("//main|//*[@role='main']")
    if len(regions) != 1:
        return None
    articles = regions[0].findall(".//article")
    main: Element = articles[0] if len(articles) == 1 else regions[0]
    for element in main.xpath(".//nav|.//*[@class]"):
        if element.tag == "nav" or not _WAYFINDING.isdisjoint(element.get("class").split()):
            element.tag = "template"
    drop_unseen(main)
    return main if any(map(str.strip, main.itertext())) else None
