"""Web pages: the main text, or the whole body."""

from copy import deepcopy

from lxml import etree
from lxml.etree import _Element as Element

from citewell.evidence.sources import Document
from citewell.readers.inline import text_of
from citewell.readers.layout import Layout
from citewell.readers.markup import parse_html, write_html

_FURNITURE = (
    "//nav|//noscript|//dialog|//*[@role='navigation' or @role='banner' or @role='dialog']"
    "|//footer[.//a][not(ancestor::article or ancestor::blockquote or .//li[@id])]"
)
# What trafilatura calls the elements of the text that it keeps.
_HTML_NAMES = {
    "item": "li",
    "lb": "br",
    "quote": "blockquote",
    "ref": "a",
    "row": "tr",
}


def read_html(text: str, whole_page: bool = False) -> Document:
    root = parse_html(text)
    title = _meta(root, "citation_title", "og:title") or root.findtext(".//head/title")
    author = _meta(root, "citation_author", "author", "dc.creator")
    date = _meta(root, "citation_publication_date", "article:published_time", "date", "dc.date")
    if not whole_page:
        if _is_part_of_a_site(root) and (article := _article(root)):
            root, found_author, found_date = article
            author, date = author or found_author, date or found_date
        else:
            for element in root.xpath(_FURNITURE):
                element.tag = "template"
    layout = Layout()
    write_html(layout, root)
    return layout.document("html", title, author, date)


def _meta(root: Element, *names: str) -> str | None:
    found = {
        (meta.get("name") or meta.get("property") or "").lower(): meta.get("content")
        for meta in reversed(list(root.iter("meta")))
    }
    return next(filter(None, map(found.get, names)), None)


def _is_part_of_a_site(root: Element) -> bool:
    """Whether there are menus and the like to cut away. A plain page must lose nothing."""
    bare_links = root.xpath(
        "count(//a[@href][not(starts-with(@href, '#'))][not(ancestor::nav or ancestor::table)]"
        "[normalize-space(..) = normalize-space(.) or parent::div])"
    )
    return bool(
        bare_links >= 12 or root.xpath("count(//script[@src]) >= 4 or count(//script) >= 10")
    )


def _article(root: Element) -> tuple[Element, str | None, str | None] | None:
    """The main text as HTML, with its author and date."""
    import trafilatura

    found = trafilatura.bare_extraction(
        deepcopy(root),
        include_comments=False,
        include_links=True,
        with_metadata=True,
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if found is None or isinstance(found, dict) or not text_of("".join(found.body.itertext())):
        return None
    for element in found.body.iter(etree.Element):
        element.tag = _html_name(element)
        if element.tag == "a":
            element.set("href", element.get("target", ""))
    return found.body, found.author, found.date


def _html_name(element: Element) -> str:
    style = element.get("rend", "")
    match element.tag:
        case "head":
            return style if style in ("h1", "h2", "h3", "h4", "h5", "h6") else "h2"
        case "list":
            return "ol" if style == "ol" else "ul"
        case "cell":
            return "th" if element.get("role") == "head" else "td"
        case "code":
            is_block = "\n" in "".join(element.itertext()).strip()
            return "pre" if is_block or element.getparent().tag == "body" else "code"
    return _HTML_NAMES.get(element.tag, str(element.tag))
