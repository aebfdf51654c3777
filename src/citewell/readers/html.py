"""Web pages: the main text, or the whole body."""

from lxml.etree import _Element as Element

from citewell.evidence.report import is_signed
from citewell.evidence.sources import Document
from citewell.readers.layout import Layout
from citewell.readers.main_text import find_article
from citewell.readers.manuals import manual_text
from citewell.readers.markup import parse_html, write_html

_MENUS = "//nav|//dialog|//*[@role='navigation' or @role='dialog']"
_BARE_LINKS = (
    "count(//a[@href][not(starts-with(@href, '#'))][not(ancestor::nav or ancestor::table)]"
    "[normalize-space(..) = normalize-space(.) or parent::div])"
)
# A footer with a sentence or an address in it may be all that says who wrote the page.
_LINK_BARS = (
    "//footer[.//a][not(.//text()[not(ancestor::a)][string-length(normalize-space()) > 3])]"
)


def read_html(text: str, whole_page: bool = False) -> Document:
    root = parse_html(text)
    title = _meta(root, "citation_title", "og:title") or root.findtext(".//head/title")
    author = _meta(root, "citation_author", "author", "dc.creator")
    date = _meta(root, "citation_publication_date", "article:published_time", "date", "dc.date")
    # Citewell's own report must keep its signature, or it could pass for a source.
    if not whole_page and not is_signed(text):
        if (main := manual_text(root)) is not None:
            root = main
        elif _is_part_of_a_site(root) and (article := find_article(root, title or "")):
            root, author, date = article.body, author or article.author, date or article.date
        else:
            for element in root.xpath(f"{_MENUS}|{_LINK_BARS}"):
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
    if root.xpath("count(//script[@src]) >= 4 or count(//script) >= 10"):
        return True
    has_assets = root.xpath("boolean(//script|//link[@rel='stylesheet'])")
    return bool(root.xpath(_BARE_LINKS) >= (12 if has_assets else 40))
