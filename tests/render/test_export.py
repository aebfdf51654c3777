import os
import sys
from pathlib import Path

import pytest

from citewell.errors import InputError
from citewell.render.export import MEDIA_TYPES, check_destination, render, write_atomically
from tests.render.reports import FULL, reading_of, report_of


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("report.doc", "its extension must be .md, .*.zip"),
        ("report", "its extension must be"),
        ("table.csv", "its extension must be"),
        ("missing/report.pdf", "No such file"),
        ("notes.md/report.pdf", "Not a directory"),
        ("folder.zip", "it is a folder"),
        ("x" * 300 + ".bib", "too long"),
    ],
)
def test_a_destination_that_would_fail_is_refused_beforehand(name, cause):
    Path("folder.zip").mkdir()
    Path("notes.md").touch()
    with pytest.raises(InputError, match=cause):
        check_destination(Path(name))


def test_a_good_destination_is_left_untouched():
    check_destination(Path("REPORT.PDF"))
    check_destination(Path("table.csv"), "brief")
    assert list(Path().iterdir()) == []


def test_without_the_extra_a_pdf_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(InputError, match=r'pip install ".\[pdf\]"'):
        check_destination(Path("report.pdf"))
    with pytest.raises(InputError, match="`pdf` extra"):
        render(FULL, ".pdf", reading_of)


def test_a_failed_write_leaves_nothing_behind():
    Path("report.md").mkdir()
    with pytest.raises(InputError, match="Cannot write"):
        write_atomically(Path("report.md"), b"new")
    assert list(Path().iterdir()) == [Path("report.md")]


@pytest.mark.parametrize("suffix", sorted(MEDIA_TYPES.keys() - {".csv"}))
@pytest.mark.parametrize("status", ["no_evidence", "failed"])
def test_a_run_with_no_claims_can_be_saved(suffix, status):
    assert render(report_of(sections=(), sources=(), status=status), suffix, reading_of)


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(mode):
    (path := Path("report.md")).touch()
    path.chmod(mode)
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", mode)


@pytest.mark.parametrize("through_link", [True, False])
def test_a_link_is_followed_only_on_request(through_link):
    Path("target.md").write_text("old")
    (link := Path("link.md")).symlink_to("target.md")
    write_atomically(link, b"new", through_link=through_link)
    assert (link.read_text(), link.is_symlink()) == ("new", through_link)
    assert Path("target.md").read_text() == ("new" if through_link else "old")


def test_only_a_regular_file_is_replaced():
    os.mkfifo("pipe")
    Path("link.md").symlink_to("pipe")
    with pytest.raises(InputError, match="not a regular file"):
        write_atomically(Path("link.md"), b"new", through_link=True)
    assert Path("pipe").is_fifo()
