import io
import json

import pytest
import xlsxwriter

from citewell.errors import UnreadableError
from citewell.readers.limits import ReadLimits
from citewell.readers.questions import read_questions
from tests.readers.files import open_document

A, B, C = "Who founded Orléans?", "In 1900, how large was Hull?", "Why do cafés close?"
ALL = [A, B, C]
TABLE = f'id,question,owner\n1,{A},Al\n2,"{B}",Bo\n3,{C},Cy\n'


def read(content, name="q.csv", column=None):
    data = content.encode() if isinstance(content, str) else content
    return read_questions(data, name, column, ReadLimits())


def texts(*arguments, **options):
    return [question.text for question in read(*arguments, **options).questions]


def workbook(hidden=(), **sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["q.csv", "q.txt", ""])
@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}\n{C}",
        f"\n\n{A}\r\n\r\n  {B}  \r{C}\n\n",
        f"question\n{A}\n{B}\n{C}\n",
        f'Frage\n{A}\n"{B}"\n{C}\n',
        f"Questions, March\n\nQuestion\n{A}\n{B}\n{C}\n",
        f'question\n{A}\n"In 1900,\nhow large was Hull?"\n{C}\n',
        f'{A},\n"{B}",\n,\n{C},\n',
        f"Plan for spring\n\n{A}\n{B}\n{C}\n",
        f"# Towns\n{A}\n{B}\n---\nOthers:\n{C}\n",
        f"1. {A}\n2) {B}\n(3) {C}\n",
        f"To look into\n1.\t{A}\n2.\t{B}\n3.\t{C}\n",
        f"- {A}\n* [ ] In 1900,\n  how large was Hull?\n• {C}\n",
        f"Q1: {A}\nQ2: {B}\nQ3: {C}\n",
        TABLE,
        f"Research questions,,\n,,\n{TABLE},,\n",
        f"Exported 2026-03-01\nBy: Al\n\n{TABLE}",
        f"id,question\n1,{A}\n2,{B}\n3,{C}\n",
        f"id, question\n1, {A}\n2, {B}\n3, {C}\n",
        f"sep=;\nNr;Frage\n1;{A}\n2;{B}\n3;{C}\n",
        f"Topic;Question\nx;{A}\ny;{B}\nz;{C}\n",
        f"Topic;What we ask\nx;{A}\ny;{B}\nz;{C}\n",
        f"Question ID\tCustomer question\n1\t{A}\n2\t{B}\n3\t{C}\n",
        f"1,{A}\n2,{B}\n3,{C}\n",
        f"{A}\nQuestion\n\x1b[32m{B}\x1b[0m\n\t{C}\n",
        "```json\n// Towns\n" + "\n".join(json.dumps({"q": text}) for text in ALL) + "\n```",
        f"1;{A}\n2;{B}\n3;{C}\n",
        f'{A},Al\n"{B}",Bo\n{C},Cy\n',
        f"Towns\n{A}\tAl\n{B}\tBo\n{C}\tCy\n",
        f"| # | Question |\n|---|---|\n| 1 | {A} |\n| 2 | {B} |\n| 3 | {C} |\n",
        f"id;question\n1;{A}\nid;question\n2;{B}\n3;{C}\n",
        "\n".join(map(json.dumps, ALL)),
        "\n\n".join(json.dumps({"n": 1, "query": text, "tags": ["a"]}) for text in ALL),
        f'{{"question": "{A}"}}\n"{B}"\n{{"question": "{C}"}}',
        json.dumps([{"text": text} for text in ALL], indent=2),
        json.dumps({"questions": ALL}),
    ],
)
def test_questions_saved_another_way_read_the_same(content, name):
    assert texts(content, name) == ALL


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding):
    assert texts(TABLE.encode(encoding)) == ALL


@pytest.mark.parametrize(
    "lines",
    [
        ["In Paris, who is mayor?", "In Rome, who is mayor?"],
        ["Compare oil, gas and coal", "Compare tea, milk and water"],
        ["Who earns 1,000 a day?", "Who earns 2,000 a day?"],
        ["heat pumps today", "solar panels today", "wind farms today"],
        ["Oil: who buys it?", "Gas: who sells it?"],
        ["Who is he? And why; when?"],
        ['"Hamlet" is by whom?', 'Who wrote "Emma"', 'A 5" nail costs what?'],
        ["The Irish question", "Corn laws"],
        ["1984. Who wrote it?", "-40 degrees is how cold?", "#MeToo began when?"],
        ["hello", A, "???"],
        ["Compare oil,gas and coal?", "Is tea,milk or water best?"],
        ["Energy, questions of supply", "Water, who owns it"],
        ["<b> means what in HTML?", "[Draft] Who is it?"],
    ],
)
def test_lines_that_only_look_like_something_else_stay_whole(lines):
    assert texts("\n".join(lines)) == lines


def test_all_that_is_passed_over_or_guessed_is_told():
    found = read(f"Spring,,\nid,question,owner\n1,{A},Al\n2,,Bo\n\n4,{C},Cy\n")
    assert [(q.id, q.place) for q in found.questions] == [("1", "row 3"), ("4", "row 6")]
    assert found.remarks == [
        'Passed over row 1 ("Spring"), as a title.',
        'Passed over row 4 ("2, Bo"), which has no question in column B.',
    ]
    assert 'Took line 1 ("Ask") as a question' in read(f"Ask\n{A}\n{B}").remarks[0]
    assert texts(f"Ask\n{A}\n{B}", column="ask") == [A, B]


@pytest.mark.parametrize(
    "content",
    [
        "Company,Priority\nNorvik Marine,high\nHarbour Pantry,low",
        "firm;staff\nNorvik Marine;610\nHarbour Pantry;12",
    ],
)
def test_names_above_tags_or_figures_are_a_header(content):
    assert texts(content) == ["Norvik Marine", "Harbour Pantry"]


def test_a_first_row_like_the_others_is_kept_with_a_remark():
    found = read("Orlex,high\nNorvik Marine,high\nHarbour Pantry,low")
    assert found.questions[0].text == "Orlex"
    assert 'Took row 1 ("Orlex") as a question' in found.remarks[-1]


def test_numbers_come_off_where_only_some_lines_have_them():
    plain = [C, "3.6 million went where?", "Q3 sales were what?", "1984. Who wrote it?", C]
    assert texts("\n".join([f"1. {A}", f"2) {B}", *plain])) == [A, B, *plain]
    assert texts("\n".join(["1. FC Köln won when?", *plain]))[0] == "1. FC Köln won when?"


def test_repeats_are_kept():
    assert texts(f"{A}\n{B}\n{A}") == [A, B, A]


@pytest.mark.parametrize("column", ["german", "German", "b", "2"])
def test_an_unclear_column_is_named_by_the_user(column):
    content = f"English,German\n{A},Wer war es?\n{C},Wo ist es?\n"
    with pytest.raises(UnreadableError, match=r'--column\. It has A "English", B "German"'):
        read(content)
    assert texts(content, column=column) == ["Wer war es?", "Wo ist es?"]


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("", None, "no questions"),
        ("id,question\n", None, "no questions"),
        (TABLE, "frage", 'no column \'frage\', only A "id", B "question", C "owner"'),
        ("id,owner\n1,Al\n2,Bo\n", None, 'It has A "id", B "owner"'),
        (TABLE, "4", "no column '4'"),
        (f"{A}\n{B}", "B", "no column 'B'"),
        (f"id,question,owner\n1,{B},Al\n", None, "row 2 has more cells"),
        ('{"question": "a"}\n{"question": \n', None, "line 2 is not valid JSON"),
        ('{"question": "a"}\n[1]\n', None, "line 2 is neither"),
        (b"\x89PNG\r\n", None, "an image"),
        (b"%PDF-1.7", None, "a PDF"),
        (b"PK\x03\x04 cut short", None, "damaged"),
        ("<html><body>Sign in</body></html>", None, "HTML"),
    ],
)
def test_refusals_name_the_cause(content, column, message):
    with pytest.raises(UnreadableError, match=message):
        read(content, column=column)


def test_a_workbook_with_a_title_ids_and_other_sheets():
    content = workbook(
        Notes=[["Ask Al first"], ["Then Bo"]],
        Spring=[[], ["", "Our questions"], [], ["", "ID", "Question"], ["", 7, A], [], ["", 8, B]],
        Summer=[[C]],
        Old=[["Question"], ["Is it gone?"]],
        hidden=["Old"],
    )
    found = read(content)
    assert [(q.text, q.id, q.place) for q in found.questions] == [
        (A, "7", "Spring row 5"),
        (B, "8", "Spring row 7"),
        (C, None, "Summer row 1"),
    ]
    assert [word in " ".join(found.remarks) for word in ("Notes", "Old")] == [True, True]
    assert texts(content, column="spring!C") == [A, B]
    assert texts(content, column="Notes!") == ["Ask Al first", "Then Bo"]


def test_sheets_of_which_none_is_clear_are_listed():
    with pytest.raises(UnreadableError, match='One has A "oil"; Two has A "gas"'):
        read(workbook(One=[["oil"]], Two=[["gas"]]))


def test_open_document_spreadsheet():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(t)}</table:table-row>" for t in ["Topic", *ALL])
    body = f'<table:table table:name="A">{rows}</table:table>'
    assert texts(open_document("spreadsheet", body)) == ALL
