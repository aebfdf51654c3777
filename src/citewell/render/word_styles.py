"""The look of a Word file, as named styles that its reader can change."""

from dataclasses import dataclass

from docx.document import Document
from docx.opc.rel import Relationships
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm

from citewell.render.blocks import FLAG_COLOURS, PALETTE

_INK, _QUIET, _ACCENT, _RULE, _GROUND = PALETTE
# Every word processor has it, or a twin of the same widths.
_FONT = "Times New Roman"
_PAGE, _MARGIN = (Mm(210), Mm(297)), Mm(25)
TEXT_WIDTH = _PAGE[0] - 2 * _MARGIN


@dataclass(frozen=True)
class _Look:
    """`frame` and `shape` are paragraph properties that stand before and after the spacing."""

    name: str
    points: float = 11
    colour: str = _INK
    before: int = 0
    after: int = 8
    bold: bool = False
    frame: str = ""
    shape: str = ""


def _border(side: str, eighths: int, colour: str, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{space}" w:color="{colour}"/>'


def _shade(colour: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{colour}"/>'


_KEEP = "<w:keepNext/>"
_BOX = "".join(_border(side, 4, _GROUND, 6) for side in ("top", "left", "bottom", "right"))
# By role, and then those that only Word needs. Word knows its own styles by these names.
_PARAGRAPHS = {
    "body": _Look("Normal"),
    "title": _Look("Title", 22, after=4, bold=True, frame=_KEEP),
    "subtitle": _Look(
        "Subtitle", 12, _QUIET, after=12, frame=f"<w:pBdr>{_border('bottom', 4, _RULE, 8)}</w:pBdr>"
    ),
    "heading": _Look("heading 1", 14.5, _ACCENT, 18, 6, True, _KEEP, '<w:outlineLvl w:val="0"/>'),
    "subheading": _Look("heading 2", 11.5, _INK, 12, 4, True, _KEEP, '<w:outlineLvl w:val="1"/>'),
    "callout": _Look(
        "Callout",
        10,
        before=6,
        after=10,
        frame=f"<w:pBdr>{_BOX}</w:pBdr>{_shade(_GROUND)}",
        shape='<w:ind w:left="130" w:right="130"/>',
    ),
    "finding": _Look("Finding", before=10, after=3),
    "detail": _Look(
        "Detail",
        9.5,
        after=2,
        frame=f"<w:pBdr>{_border('left', 10, _RULE, 8)}</w:pBdr>",
        shape='<w:ind w:left="540"/>',
    ),
    "entry": _Look("Bibliography", 10, after=5, shape='<w:ind w:left="440" w:hanging="440"/>'),
    "small": _Look("Colophon", 8.5, _QUIET, 20, 0, shape="<w:contextualSpacing/>"),
    "item": _Look("List Paragraph", after=6),
    "cell": _Look("Table Text", 9.5, before=4, after=4),
    "note": _Look("footnote text", 8.5, after=2),
    "footer": _Look("footer", 8.5, _QUIET, after=0, shape='<w:jc w:val="right"/>'),
}
_CHARACTERS = {
    "strong": ("Strong", "<w:b/><w:bCs/>"),
    "quiet": ("Quiet", f'<w:color w:val="{_QUIET}"/>'),
    "struck": ("Withheld", "<w:strike/>"),
    "link": ("Hyperlink", f'<w:color w:val="{_ACCENT}"/><w:u w:val="single"/>'),
    "mark": (
        "footnote reference",
        f'<w:color w:val="{_ACCENT}"/><w:vertAlign w:val="superscript"/>',
    ),
    **{
        colour: (
            f"Flag {colour}",
            f'<w:b/><w:color w:val="{ink}"/><w:sz w:val="16"/>{_shade(back)}',
        )
        for colour, (ink, back) in FLAG_COLOURS.items()
    },
}
_TABLE = (
    f"<w:tblPr><w:tblBorders>{_border('bottom', 4, _RULE)}{_border('insideH', 4, _RULE)}"
    '</w:tblBorders><w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/>'
    '</w:tblCellMar></w:tblPr><w:tblStylePr w:type="firstRow"><w:tcPr>'
    f"<w:tcBorders>{_border('bottom', 8, _ACCENT)}</w:tcBorders>{_shade(_GROUND)}"
    "</w:tcPr></w:tblStylePr>"
)


def element(tag: str, inside: str = "", **attributes: object) -> BaseOxmlElement:
    """For markup only: `inside` and the attributes are not escaped."""
    written = "".join(f' w:{name}="{value}"' for name, value in attributes.items())
    return parse_xml(f"<w:{tag} {nsdecls('w')}{written}>{inside}</w:{tag}>")


def style_id(key: str) -> str:
    name = _PARAGRAPHS[key].name if key in _PARAGRAPHS else _CHARACTERS[key][0]
    return name.title().replace(" ", "")


def set_up(document: Document) -> None:
    """Sets the page, and puts these styles in place of those that python-docx begins with."""
    page = document.sections[0]
    page.page_width, page.page_height = _PAGE
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    styles = document.styles.element
    for old in styles.xpath("w:style[not(@w:default) or @w:type='paragraph']"):
        styles.remove(old)
    for key, look in _PARAGRAPHS.items():
        default = {"default": 1} if key == "body" else {}
        inside = _paragraph_style(look)
        styles.append(element("style", inside, type="paragraph", styleId=style_id(key), **default))
    for key, (name, properties) in _CHARACTERS.items():
        inside = f'<w:name w:val="{name}"/><w:rPr>{properties}</w:rPr>'
        styles.append(element("style", inside, type="character", styleId=style_id(key)))
    styles.append(
        element("style", f'<w:name w:val="Claims"/>{_TABLE}', type="table", styleId="Claims")
    )
    _drop(document.part.package.rels, "/thumbnail")
    _drop(document.part.rels, "/stylesWithEffects")
    # Without this, Word opens the file in compatibility mode.
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")


def _drop(relations: Relationships, kind: str) -> None:
    """The template comes with a picture of itself, and with a second copy of its styles."""
    for key in [key for key, relation in relations.items() if relation.reltype.endswith(kind)]:
        del relations[key]


def _paragraph_style(look: _Look) -> str:
    size = int(look.points * 2)
    spacing = f'w:before="{look.before * 20}" w:after="{look.after * 20}"'
    spacing += f' w:line="{269 if 9 < look.points < 12 else 240}" w:lineRule="auto"'
    based_on = "" if look.name == "Normal" else '<w:basedOn w:val="Normal"/>'
    return (
        f'<w:name w:val="{look.name}"/>{based_on}<w:qFormat/>'
        f"<w:pPr>{look.frame}<w:spacing {spacing}/>{look.shape}</w:pPr>"
        f'<w:rPr><w:rFonts w:ascii="{_FONT}" w:hAnsi="{_FONT}"/>{"<w:b/><w:bCs/>" * look.bold}'
        f'<w:color w:val="{look.colour}"/><w:sz w:val="{size}"/><w:szCs w:val="{size}"/></w:rPr>'
    )
