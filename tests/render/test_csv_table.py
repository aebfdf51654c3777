import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.render.csv_table import to_csv


def read(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_text_and_numbers_come_back_as_they_were():
    data = to_csv([["Café, “β”", 'a "b"', "two\nlines", "7am - 6pm"], [-1, 2.5, None, ""]])
    assert data.startswith(b"\xef\xbb\xbf")
    assert read(data) == [["Café, “β”", 'a "b"', "two\nlines", "7am - 6pm"], ["-1", "2.5", "", ""]]


@pytest.mark.parametrize("text", ["=1+1", "+44 20", "-2+3", "@SUM(A1)", " =1", "\t1", "＝1"])
def test_text_that_could_be_a_formula_is_marked_as_text(text):
    assert read(to_csv([[text]])) == [[f"'{text}"]]


@given(st.lists(st.text('=+-@;,"\t\r\n a1'), max_size=4), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_at(row, delimiter):
    cells = [cell for line in read(to_csv([row]), delimiter) for cell in line]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
