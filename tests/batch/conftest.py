import json
import re
from collections import namedtuple
from pathlib import Path

import pytest

from citewell.cli.main import main
from tests.fakes.search import Hit, Search, environment
from tests.fakes.server import serve

Outcome = namedtuple("Outcome", "status out err")


def find(base, query):
    """Tavily's hits carry their pages, so nothing need be fetched."""
    return [
        Hit(f"{base}/{name}", f"{name} Bridge", page=f"The {name} Bridge is 412 m long.")
        for name in re.findall(r"(\w+) Bridge", query)
    ]


@pytest.fixture
def engine(home, monkeypatch):
    engine = Search(lambda query: find(engine.base, query))
    with serve(engine) as engine.base:
        for name, value in environment(engine.base, "tavily").items():
            monkeypatch.setenv(name, value)
        for model in ("RERANKER", "EMBEDDER", "ENTAILMENT_MODEL"):
            monkeypatch.setenv(f"CITEWELL_{model}", "none")
        yield engine


@pytest.fixture
def batch(engine, monkeypatch, capsys):
    """Runs the command on these lines, against the fake provider unless given `--in`."""

    def batch(lines, *arguments, file="q.txt"):
        if lines is not None:
            Path(file).write_text("\n".join(lines), encoding="utf-8")
        where = [] if "--in" in arguments else ["--provider", "tavily", "--rounds", "1"]
        monkeypatch.setattr("sys.argv", ["citewell", "batch", file, *where, *arguments])
        with pytest.raises(SystemExit) as end:
            main()
        return Outcome(end.value.code, *capsys.readouterr())

    return batch


@pytest.fixture
def reports(batch):
    def reports(lines, *arguments, status=0):
        outcome = batch(lines, *arguments, "--json")
        assert outcome.status == status, outcome.err
        return [json.loads(line) for line in outcome.out.splitlines()]

    return reports
