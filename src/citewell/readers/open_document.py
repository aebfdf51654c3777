"""OpenDocument text and slides, which are near enough to HTML to be laid out as that."""

from zipfile import ZipFile

from lxml.etree import _Element as Element

from citewell.readers.layout import Layout
from citewell.readers.markup import write_html
from citewell.readers.package import attribute, local_name, part

_AS_HTML = {
    "p": "p",
    "list-item": "li",
    "table": "table",
    "table-header-rows": "thead",
    "table-row": "tr",
    "table-cell": "td",
    "line-break": "br",
    **dict.fromkeys(
        "tracked-changes annotation covered-table-cell page-number title desc".split(), "template"
    ),
}


def write_open_document(layout: Layout, archive: ZipFile) -> None:
    content = part(archive, "content.xml")
    styles = {
        attribute(style, "name"): style
        for root in (part(archive, "styles.xml"), content)
        for style in root.iter("{*}style", "{*}list-style")
    }
    body = content.find("{*}body")
    slides = body.findall("{*}presentation/{*}page")
    notes = [] if slides else body.findall(".//{*}note")
    elements = list(body.iter("{*}*"))
    for element, tag in zip(elements, [_as_html(e, styles) for e in elements], strict=True):
        element.tag = tag
    for number, note in enumerate(notes, start=1):
        _move_to_the_end(note, number, body)
    for number, section in enumerate(slides or [body], start=1):
        layout.mark(f"slide {number}" if slides else "")
        write_html(layout, section)


def _as_html(element: Element, styles: dict[str, Element]) -> str:
    """The element's name in HTML. Sets the attributes that it needs there."""
    style = styles.get(attribute(element, "style-name"))
    match name := local_name(element):
        case "s" | "tab":
            element.text = " "
        case "a":
            element.set("href", attribute(element, "href"))
            return "a"
        case "h":
            return f"h{min(6, max(1, int(attribute(element, 'outline-level') or 1)))}"
        case "p" if "Title" in (attribute(style, "name"), attribute(style, "parent-style-name")):
            return "h1"
        case "frame" if attribute(element, "class") == "title":
            return "h1"
        case "list":
            return "ol" if _is_numbered(element, styles) else "ul"
        case "table-cell":
            element.set("colspan", attribute(element, "number-columns-spanned"))
            element.set("rowspan", attribute(element, "number-rows-spanned"))
        case "span" if style is not None:
            position = attribute(style.find("{*}text-properties"), "text-position")
            return "sup" if position.startswith(("super", *"123456789")) else "span"
    return _AS_HTML.get(name, "span")


def _is_numbered(element: Element, styles: dict[str, Element]) -> bool:
    """A list inside another takes its style from the outermost, and its look from its depth."""
    lists = [element, *element.iterancestors("{*}list")]
    style = styles.get(next(filter(None, (attribute(e, "style-name") for e in lists)), ""))
    levels = () if style is None else style.iterfind("{*}list-level-style-number")
    return any(attribute(level, "level") == str(len(lists)) for level in levels)


def _move_to_the_end(note: Element, number: int, body: Element) -> None:
    """A footnote's text is stored in the middle of the sentence that cites it."""
    text = note[-1]
    for paragraph in text.iter("p"):
        paragraph.tag, paragraph.tail = "span", " "
    text.tag, text.text = "p", f"[{number}] "
    text.set("id", f"note-{number}")
    body.append(text)
    note.clear(keep_tail=True)
    note.tag, note.text = "a", f"[{number}]"
    note.set("href", f"#note-{number}")
