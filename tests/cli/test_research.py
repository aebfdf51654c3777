import json
import shutil
import subprocess
import sys

import pytest

from tests.documents import LARKSPUR, TWO_HOPS, write_folder


def citewell(*arguments):
    command = [sys.executable, "-m", "citewell", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_json_goes_to_standard_output_and_progress_to_standard_error():
    result = citewell("research", TWO_HOPS, "--in", LARKSPUR, "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["schema"], report["status"]) == (0, 1, "complete")
    assert report["metrics"]["cost_usd"] == 0
    assert "Round 2" in result.stderr
    assert "tollgate-team.md" in result.stderr
    quote = report["sections"][0]["claims"][0]["quotes"][0]
    snapshot = citewell("show", report["id"], "--source", quote["source"]).stdout
    assert snapshot[quote["start"] : quote["end"]] == quote["text"]


def test_no_evidence_is_status_1():
    result = citewell("research", "What is the boiling point of nitrogen?", "--in", LARKSPUR)
    assert result.returncode == 1
    assert "No evidence" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" ", "--in", LARKSPUR], "question is empty"),
        (["why " * 3000, "--in", LARKSPUR], "limit is 10,000"),
        (["Why?", "--in", "gone"], "no file or folder gone"),
        (["Why?", "--in", "."], "is empty"),
        (["Why?", "--in", LARKSPUR, "--rounds", "0"], "--rounds"),
        (["Why?", "--in", LARKSPUR, "-o", "report.xyz"], "extension"),
        (["Why?", "--in", LARKSPUR, "-o", "gone/report.md"], "Cannot write"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_status_2(arguments, cause, monkeypatch):
    for model in ("RERANKER", "EMBEDDER"):  # a first download would show its progress
        monkeypatch.setenv(f"CITEWELL_{model}", "none")
    result = citewell("research", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert cause in line


def test_a_report_saved_in_the_folder_is_not_evidence_for_the_next_run(tmp_path):
    folder = shutil.copytree(LARKSPUR, tmp_path / "documents")
    for name in ("report.md", "report.json"):
        citewell("research", TWO_HOPS, "--in", folder, "-o", folder / name)
    report = json.loads(citewell("research", TWO_HOPS, "--in", folder, "--json").stdout)
    assert "Ingrid Vasko" in (folder / "report.md").read_text("utf-8")
    assert not any(source["uri"].endswith(("report.md", ".json")) for source in report["sources"])


def test_read_prints_utf8_whatever_the_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    path = write_folder(tmp_path, {"a.txt": "The β test.".encode("utf-16")}) / "a.txt"
    assert citewell("read", path).stdout == "The β test.\n"


def test_search_ranks_passages():
    hits = json.loads(citewell("search", "refunds", "--in", LARKSPUR, "--top", 2, "--json").stdout)
    assert len(hits) == 2
    assert "paid back" in hits[0]["text"]


def test_help_loads_nothing_heavy():
    code = "import sys, citewell.cli.main; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
