import pytest

from citewell.errors import UnreadableError
from tests.readers.files import PICTURE, at, column, links, pdf, place, read, text

LEFT = [
    "The harbour was deepened in the spring so",
    "that larger ships could reach the northern",
    "quay at any state of the tide, and trade in",
    "timber doubled within a year of the work.",
]
RIGHT = [
    "The railway came much later than planned",
    "because the council could not agree on a",
    "route through the old town, and by then the",
    "timber trade had moved to another port.",
]
ROWS = [("Port", "Ships", "Tonnes"), ("Hull", "12", "4,100"), ("Leith", "", "900")]
TABLE = "Port: Hull | Ships: 12 | Tonnes: 4,100\nPort: Leith | Tonnes: 900"


def table(rows, font=lambda row, column: "Plain"):
    return "".join(
        at(72 + 110 * x, 600 - 14 * y, cell, font=font(y, x))
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )


def test_text_knows_its_page():
    document = read(pdf(column(72, 700, LEFT), "", column(72, 700, RIGHT)))
    assert document.snapshot.text == " ".join(LEFT) + "\n\n" + " ".join(RIGHT)
    assert (place(document, "harbour"), place(document, "railway")) == ("p. 1", "p. 3")


def test_a_sentence_runs_on_to_the_next_page():
    document = read(pdf(column(72, 100, LEFT[:2]), column(72, 700, LEFT[2:])))
    assert document.snapshot.text == " ".join(LEFT)
    assert place(document, "quay") == "p. 2"


@pytest.mark.parametrize(
    "page",
    [
        column(50, 700, LEFT) + column(320, 700, RIGHT),
        "".join(at(50, 700 - 12 * n, LEFT[n]) + at(320, 700 - 12 * n, RIGHT[n]) for n in range(4)),
    ],
    ids=["drawn in turn", "drawn across"],
)
def test_two_columns_read_in_order(page):
    assert text(pdf(at(50, 740, "Trade", 18) + page)).split("\n\n") == [
        "# Trade",
        " ".join(LEFT),
        " ".join(RIGHT),
    ]


def test_parts_drawn_out_of_order_read_from_the_top():
    page = column(72, 300, RIGHT) + column(72, 600, LEFT) + at(72, 700, "Trade", 18)
    assert text(pdf(page)).split("\n\n") == ["# Trade", " ".join(LEFT), " ".join(RIGHT)]


def test_running_heads_and_page_numbers_go():
    facts = [f"The {name} dock is open." for name in ("north", "south", "east", "west", "old")]
    pages = [
        at(72, 760, "Harbour report 2024") + at(72, 600, fact) + at(280, 40, f"Page {n} of 5")
        for n, fact in enumerate(facts, start=1)
    ]
    assert text(pdf(*pages)).split("\n\n") == facts


def test_hyphens_go_only_where_the_typesetter_added_them():
    lines = [
        "The long-term plan of the port needs the agree-",
        "ment of all the members, and so does each long-",
        "term loan that it takes from the banks of Anglo-",
        "Dutch owners.",
    ]
    assert text(pdf(column(72, 700, lines))) == (
        "The long-term plan of the port needs the agreement of all the members, and so does each "
        "long-term loan that it takes from the banks of Anglo-Dutch owners."
    )


def test_ligatures_are_letters():
    assert (
        text(pdf(at(72, 700, "The \1rst pro\1t came in May."))) == "The first profit came in May."
    )


def test_a_bold_line_is_a_heading():
    document = read(pdf(at(72, 712, "Harbour works", font="Bold") + column(72, 700, LEFT)))
    assert document.snapshot.text == "# Harbour works\n\n" + " ".join(LEFT)
    assert document.title == "Harbour works"


def test_rows_carry_their_column_names():
    assert text(pdf(table(ROWS))) == TABLE


def test_a_table_on_its_side():
    assert text(pdf(f"q 0 1 -1 0 700 0 cm {table(ROWS)} Q")) == TABLE


def test_dots_that_lead_to_a_figure_go():
    lines = [
        at(72, 700 - 14 * n, f"{cargo} {'. ' * 30}{n + 4}")
        for n, cargo in enumerate(["Coal", "Wool"])
    ]
    assert text(pdf("".join(lines))) == "Coal: 4\nWool: 5"


def test_a_wide_space_after_a_full_stop_is_not_a_column():
    page = at(72, 700, "It rained.") + at(128, 700, "We stayed in the port and")
    page += at(72, 688, "we waited.") + at(134, 688, "Then the sky cleared.")
    assert (
        text(pdf(page)) == "It rained. We stayed in the port and we waited. Then the sky cleared."
    )


def test_a_form_has_no_header():
    rows = [("Owner", "Ann Lee"), ("Vessel", "Tern"), ("Flag", "Malta")]
    page = table(rows, font=lambda row, column: "Plain" if column else "Bold")
    assert text(pdf(page)) == "Owner: Ann Lee\nVessel: Tern\nFlag: Malta"


def test_an_exponent_is_not_one_more_digit():
    page = "BT /Plain 10 Tf 72 700 Td (It holds 10) Tj 4 Ts /Plain 7 Tf (6) Tj 0 Ts /Plain 10 Tf"
    assert text(pdf(page + " ( litres of water.) Tj ET")) == "It holds 10⁶ litres of water."


def test_links_and_footnotes_have_spans():
    page = (
        at(72, 700, "See")
        + at(93, 700, "the survey")
        + at(141, 700, "for the depth.")
        + at(200.5, 700, "1", 7, rise=4)
        + at(72, 60, "1 Port office, 2021.", 8)
    )
    link = "<</Subtype/Link/Rect[92 696 139 712]/A<</S/URI/URI(https://example.org/s)>>>>"
    document = read(pdf(page, annotations=link))
    assert document.snapshot.text == "See the survey for the depth.[1]\n\n[1] Port office, 2021."
    assert links(document) == [
        ("the survey", "https://example.org/s", False),
        ("[1]", "Port office, 2021.", True),
    ]


def test_metadata():
    about = "/Title(Harbours)/Author(Ann Lee)/CreationDate(D:20240305120000Z)"
    document = read(pdf(column(72, 700, LEFT), about=about))
    assert (document.title, document.author) == ("Harbours", "Ann Lee")
    assert document.published_at == "2024-03-05"


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        (pdf(PICTURE, PICTURE), "scan"),
        (pdf(PICTURE + at(280, 40, "1")), "scan"),
        (pdf(column(72, 700, LEFT), trailer=LOCK), "locked with a password"),
        (pdf(column(72, 700, LEFT))[:60], "damaged"),
        (pdf(""), "no text"),
    ],
    ids=["scan", "numbered scan", "locked", "cut short", "blank"],
)
def test_refusals_give_their_reason(file, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(file)


@pytest.mark.parametrize(
    ("pages", "note"),
    [
        ("ts", "page 2 has no text layer"),
        ("sssts tb", "pages 1–3, 5 have no text layer"),
        ("ts" * 10, "pages 2, 4, 6, 8, 10, 12, 14, 16 and 2 more have no text layer"),
        ("tcc", "pages 2–3 have no text layer"),
        ("t ibb", ""),
    ],
)
def test_scanned_pages_among_others_are_named(pages, note):
    kinds = {
        "t": column(72, 700, LEFT),
        "s": PICTURE + at(280, 40, "Copy"),
        "c": PICTURE + at(280, 40, "Scanned with a pocket scanner"),
        " ": "",
        "i": PICTURE.replace("500 0 0 700", "200 0 0 200"),
        "b": PICTURE + column(72, 700, LEFT),
    }
    document = read(pdf(*map(kinds.get, pages)))
    assert "harbour" in document.snapshot.text
    assert document.note == note
