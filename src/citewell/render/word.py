"""A report as a Word file, with real headings, lists, tables, links and footnotes."""

import io
from datetime import UTC, datetime
from itertools import pairwise, zip_longest
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part, XmlPart
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu

from citewell.evidence.report import Report, signature
from citewell.evidence.text import shorten
from citewell.render.blocks import (
    LABEL_SHARE,
    Block,
    Items,
    Note,
    Paragraph,
    Span,
    Table,
    is_right_to_left,
    printable,
    text_of,
)
from citewell.render.layout import lay_out
from citewell.render.word_styles import TEXT_WIDTH, element, set_up, style_id

# Word refuses a file with a longer address in it.
_LONGEST_LINK = 2000


def to_word(report: Report) -> bytes:
    file = _WordFile()
    blocks = lay_out(report)
    for block, following in zip_longest(blocks, blocks[1:]):
        file.add(block, isinstance(following, Paragraph) and following.role == "detail")
    about = file.document.core_properties
    about.title = shorten(printable(report.question), 200)
    about.author, about.comments = "Citewell", signature(report.id)
    about.created = about.modified = datetime.now(UTC)
    saved = io.BytesIO()
    file.document.save(saved)
    return saved.getvalue()


class _WordFile:
    """python-docx has no footnotes, links or new lists, so those are written as XML."""

    def __init__(self) -> None:
        self.document = docx.Document()
        set_up(self.document)
        self._body = self.document.part
        self._notes = self._add_footnotes_part()
        self._note_count = 0
        footer: Any = self.document.sections[0].footer.paragraphs[0]._p
        footer.style = style_id("footer")
        footer.append(element("fldSimple", "<w:r><w:t>1</w:t></w:r>", instr="PAGE"))

    def add(self, block: Block, leads: bool) -> None:
        """`leads` keeps a claim on one page with what stands under it."""
        if isinstance(block, Items):
            self._list(block)
        elif isinstance(block, Table):
            self._table(block)
        else:
            written = self._paragraph(block, block.role)
            if leads and block.role == "finding":
                written.pPr.keepNext_val = True

    def _paragraph(self, paragraph: Paragraph, style: str) -> Any:
        written = OxmlElement("w:p")
        self.document.element.body[-1].addprevious(written)
        self._fill(written, paragraph, style, self._body)
        return written

    def _fill(self, written: Any, paragraph: Paragraph, style: str, part: Part) -> None:
        written.style = style_id(style)
        if is_right_to_left(text_of(paragraph)):
            written.pPr.append(element("bidi"))
        for before, inline in pairwise([None, *paragraph.inlines]):
            if isinstance(inline, Note):
                if isinstance(before, Note):
                    written.append(_run(",", "mark"))
                written.append(self._footnote(inline))
            elif inline:
                written.append(_span(inline, part))

    def _footnote(self, note: Note) -> Any:
        """Stores the note, and gives its mark."""
        self._note_count += 1
        stored = element("footnote", "<w:p/>", id=self._note_count)
        stored[0].append(_mark(element("footnoteRef")))
        self._fill(stored[0], Paragraph((Span(" "), *note.spans)), "note", self._notes)
        self._notes.element.append(stored)
        return _mark(element("footnoteReference", id=self._note_count))

    def _list(self, items: Items) -> None:
        """Each list has a numbering of its own, so that it begins at 1."""
        numbering: Any = self._body.numbering_part.element
        number = 100 + len(numbering)
        form, label = ("decimal", "%1.") if items.numbered else ("bullet", "•")
        level = (
            f'<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
            f'<w:lvlText w:val="{label}"/>'
            '<w:pPr><w:ind w:left="360" w:hanging="360"/></w:pPr></w:lvl>'
        )
        numbering.insert(0, element("abstractNum", level, abstractNumId=number))
        list_id = numbering.add_num(number).numId
        for first, *rest in items.items:
            place = self._paragraph(first, "item").pPr.get_or_add_numPr()
            place.get_or_add_ilvl().val, place.get_or_add_numId().val = 0, list_id
            for paragraph in rest:
                self._paragraph(paragraph, paragraph.role)

    def _table(self, table: Table) -> None:
        columns = len(table.rows[0]) - 1
        written = self.document.add_table(0, columns + 1)
        written._tbl.tblStyle_val, written.autofit = "Claims", False
        labels = int(TEXT_WIDTH * LABEL_SHARE)
        for index, column in enumerate(written.columns):
            column.width = Emu((TEXT_WIDTH - labels) // columns if index else labels)
        for paragraphs in table.rows:
            row = written.add_row()
            row._tr.get_or_add_trPr().append(element("cantSplit"))
            for cell, paragraph in zip(row.cells, paragraphs, strict=True):
                self._fill(cell.paragraphs[0]._p, paragraph, "cell", self._body)
        written.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
        for cell in written.rows[0].cells:
            cell.paragraphs[0].paragraph_format.keep_with_next = True
        # Word joins two tables that have no paragraph between them.
        self._paragraph(Paragraph(()), "cell")

    def _add_footnotes_part(self) -> XmlPart:
        """Its first two notes are the rules that Word draws above the others."""
        rules = {-1: "separator", 0: "continuationSeparator"}
        notes = element("footnotes")
        for number, rule in rules.items():
            notes.append(
                element("footnote", f"<w:p><w:r><w:{rule}/></w:r></w:p>", type=rule, id=number)
            )
        named = element("footnotePr", "".join(f'<w:footnote w:id="{n}"/>' for n in rules))
        self.document.settings.element.find(qn("w:compat")).addprevious(named)
        name = PackURI("/word/footnotes.xml")
        part = XmlPart(name, CONTENT_TYPE.WML_FOOTNOTES, notes, self._body.package)
        self._body.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        return part


def _span(span: Span, part: Part) -> Any:
    if not span.link or len(span.link) > _LONGEST_LINK:
        return _run(span.text, span.style)
    link = OxmlElement("w:hyperlink")
    link.set(qn("r:id"), part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
    link.append(_run(span.text, "link"))
    return link


def _run(text: str, style: str) -> Any:
    run: Any = OxmlElement("w:r")
    run.text = printable(text)
    if style != "plain":
        run.style = style_id(style)
    if is_right_to_left(text):
        run.get_or_add_rPr().append(element("rtl"))
    return run


def _mark(reference: Any) -> Any:
    run = _run("", "mark")
    run.append(reference)
    return run
