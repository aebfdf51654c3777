import io
from datetime import date

import pytest
import xlsxwriter

from tests.readers.files import open_document, place, read, text

ROWS = "Port: Hull | Ships: 12 | Cargo: coal\nPort: Orléans | Ships: 7 | Cargo: wine"
CSV = "Port,Ships,Cargo\nHull,12,coal\nOrléans,7,wine\n"


def workbook(fill):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        fill(book, book.add_worksheet("Ports"))
    return read(buffer.getvalue())


def put(sheet, top, left, rows):
    for number, row in enumerate(rows):
        sheet.write_row(top + number, left, row)


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a"])
@pytest.mark.parametrize(
    "source",
    [
        *(CSV.replace(",", separator) for separator in ",;\t|"),
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", "\n\n"),
        CSV.replace("\n", "\n,,\n"),
        CSV.replace("\n", ",,\n"),
        "sep=#\n" + CSV.replace(",", "#"),
        '"Port","Ships","Cargo"\n"Hull","12","coal"\n"Orléans","7","wine"',
        CSV.replace("Orléans", "Port,Ships,Cargo\nOrléans"),
    ],
)
def test_a_table_saved_another_way_reads_the_same(source, name):
    assert text(source, name) == ROWS


@pytest.mark.parametrize("separator", [", ", " ; ", ":", "^", "~", " "])
def test_rarer_separators(separator):
    assert text(CSV.replace(",", separator), "a.csv") == ROWS


@pytest.mark.parametrize("title", ["Trade in May\n\n", "Trade in May,,\n,,\n", "Trade in May\n"])
def test_a_title_is_not_the_header(title):
    assert text(title + CSV, "a.csv") == f"Trade in May\n{ROWS}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Port;Depth\nHull;7,5\nLeith;9,1", "Port: Hull | Depth: 7,5\nPort: Leith | Depth: 9,1"),
        ('Port,Note\nHull,"wet,\ncold"', "Port: Hull | Note: wet, cold"),
        ('Part,Size\n"Pipe,5\nBolt,2', "Part: Pipe,5\nPart: Bolt | Size: 2"),
        ("Ann,30,Hull\nBo,41,Leith", "Ann | 30 | Hull\nBo | 41 | Leith"),
        ("Ann,1990,Hull\nBo,1985,Leith", "Ann | 1990 | Hull\nBo | 1985 | Leith"),
        ("Port,2020,2021\nHull,4,5", "Port: Hull | 2020: 4 | 2021: 5"),
        (",10,20\nHull,4,5", "Hull | 10: 4 | 20: 5"),
        ("Name\nAnn\nLee, Bo", "Name: Ann\nName: Lee, Bo"),
        ("Port,Ships\nHull\nLeith,2,late", "Port: Hull\nPort: Leith | Ships: 2 | late"),
        (
            "Port,Ships\nHull,4\n\nLeith,n/a\nDover,2",
            "Port: Hull | Ships: 4\nPort: Leith | Ships: n/a\nPort: Dover | Ships: 2",
        ),
    ],
)
def test_no_value_gets_a_wrong_name(source, expected):
    assert text(source, "a.csv") == expected


@pytest.mark.parametrize(
    "source",
    [
        "Well, it rained.\nStill, we sailed.\nThen, it cleared.",
        "2024-05-01 10:00:00,120 INFO up\n2024-05-01 10:00:01,340 INFO down",
        "Hull paid 1,200 pounds.\nLeith paid 3,400 pounds.",
    ],
)
def test_text_with_commas_is_not_a_table(source):
    assert text(source, "a.txt") == source


def test_values_are_as_excel_shows_them():
    def fill(book, sheet):
        sheet.write_row("B3", ["Day", "Ships", "Share", "Depth", "Open", "Sum"])
        sheet.write("B4", date(2024, 5, 1), book.add_format({"num_format": "dd/mm/yy"}))
        sheet.write("D4", 0.125, book.add_format({"num_format": "0.0%"}))
        sheet.write("C4", 12)
        sheet.write_row("E4", [0.1 + 0.2, True])
        sheet.write_formula("G4", "=C4*2", None, 24)
        put(book.add_worksheet("Staff"), 0, 0, [["Name", "Age"], ["Ann", 30]])
        book.add_worksheet("Empty")

    document = workbook(fill)
    assert document.snapshot.text.split("\n\n") == [
        "Day: 2024-05-01 | Ships: 12 | Share: 12.5% | Depth: 0.3 | Open: TRUE | Sum: 24",
        "Name: Ann | Age: 30",
    ]
    assert (place(document, "Day"), place(document, "Ann")) == ("sheet Ports", "sheet Staff")


def test_merged_title_header_and_rows():
    def fill(book, sheet):
        for cells, value in {
            "A1:C1": "Trade",
            "A2:A3": "Port",
            "B2:C2": "Tonnes",
            "A4:A5": "Hull",
        }.items():
            sheet.merge_range(cells, value)
        put(sheet, 2, 1, [["In", "Out"], [4, 5], [6, 7]])

    assert workbook(fill).snapshot.text.split("\n") == [
        "Trade",
        "Port: Hull | Tonnes In: 4 | Tonnes Out: 5",
        "Port: Hull | Tonnes In: 6 | Tonnes Out: 7",
    ]


def test_each_table_on_a_sheet_has_its_own_header():
    def fill(book, sheet):
        put(
            sheet,
            0,
            0,
            [["Port", "Ships"], ["Hull", 4], [], ["Crew"], ["Name", "Age"], ["Ann", 30]],
        )
        put(sheet, 1, 4, [["Fuel", "Price"], ["Oil", 9]])

    assert workbook(fill).snapshot.text.split("\n\n") == [
        "Port: Hull | Ships: 4",
        "Crew\nName: Ann | Age: 30",
        "Fuel: Oil | Price: 9",
    ]


def test_open_document_spreadsheet():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = ("".join(map(cell.format, line.split(","))) for line in CSV.split())
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    document = read(
        open_document("spreadsheet", f'<table:table table:name="A">{body}</table:table>')
    )
    assert (document.snapshot.text, place(document, "Hull")) == (ROWS, "sheet A")
