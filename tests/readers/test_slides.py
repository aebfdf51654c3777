import io

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.readers.files import links, place, read

BOX = (0, 0, 900_000, 900_000)


def deck(*titles):
    presentation = Presentation()
    slides = [presentation.slides.add_slide(presentation.slide_layouts[1]) for _ in titles]
    for slide, title in zip(slides, titles, strict=True):
        slide.shapes.title.text = title
    return presentation, slides


def read_deck(presentation):
    buffer = io.BytesIO()
    presentation.save(buffer)
    return read(buffer.getvalue())


def test_bullets_groups_notes_and_links():
    presentation, (first, second) = deck("Plan", "Risks")
    frame = first.placeholders[1].text_frame
    frame.text = "Dredge\nIn spring"
    frame.paragraphs[1].level = 1
    frame.paragraphs[0].runs[0].hyperlink.address = "https://example.org/d"
    second.shapes.add_group_shape().shapes.add_textbox(*BOX).text = "Silt returns."
    second.notes_slide.notes_text_frame.text = "Ask the pilots."
    document = read_deck(presentation)
    assert document.snapshot.text == (
        "# Plan\n\n- Dredge\n  - In spring\n\n# Risks\n\nSilt returns.\n\nNotes: Ask the pilots."
    )
    assert (place(document, "Dredge"), place(document, "Silt")) == ("slide 1", "slide 2")
    assert links(document) == [("Dredge", "https://example.org/d", False)]


def test_tables_and_charts_give_their_figures():
    presentation, (slide,) = deck("Trade")
    table = slide.shapes.add_table(3, 2, *BOX).table
    for cell, value in zip(
        table.iter_cells(), ["Port", "Ships", "Hull", "4", "", "5"], strict=True
    ):
        cell.text = value
    table.cell(1, 0).merge(table.cell(2, 0))
    chart = CategoryChartData()
    chart.categories = ["May", "June"]
    chart.add_series("Timber", (1.5, 2))
    chart.add_series("Coal", (3, None))
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, chart)
    assert read_deck(presentation).snapshot.text.split("\n\n")[1:] == [
        "Port: Hull | Ships: 4\nPort: Hull | Ships: 5",
        "May | Timber: 1.5 | Coal: 3\nJune | Timber: 2",
    ]
