import pytest

from citewell.errors import UnreadableError
from citewell.readers.formats import read_bytes
from citewell.readers.pool import ReaderPool

ROW = "City: Orléans | Staff: 4"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    ("name", "source", "text"),
    [
        ("a.csv", "City;Staff\r\n\r\nOrléans;4", ROW),
        ("a.md", "|City|Staff|\n|-|-|\n|**Orléans**|4|", ROW),
        ("a.json", '[{"City": "Orléans", "Staff": 4}]', ROW),
        ("a.pdf", "<html><p>Not found", "Not found"),
        ("a.log", "\x1b[32mBuild passed\x1b[0m", "Build passed"),
        ("a.rst", "See\n:pep:`750`.", "See PEP 750."),
        ("a.txt", "Ann runs sales\nBo runs tax", "Ann runs sales\nBo runs tax"),
    ],
)
def test_layout(name, source, text, encoding):
    assert read_bytes(source.encode(encoding), name).snapshot.text == text


async def test_a_refusal_costs_one_file():
    pool = ReaderPool()
    with pytest.raises(UnreadableError, match="empty"):
        await pool.read_bytes(b"")
    assert (await pool.read_bytes(b"# Plan", "a.md")).title == "Plan"
    pool.close()
