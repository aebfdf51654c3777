"""The labelled claims of the checker's benchmarks, and a model that keeps its scores on disk."""

import json
import sqlite3
from dataclasses import dataclass, replace
from pathlib import Path

from citewell.checks.weights import FITTED
from citewell.control.events import Events
from citewell.evidence.sources import Reading
from citewell.inference.entailment import Judgement, load_entailment
from citewell.readers.formats import read_bytes

PLANTED = sorted(Path(__file__).parent.glob("cases/*_faults.jsonl"))


@dataclass(frozen=True)
class Case:
    group: str
    claim: str
    source: str
    supported: bool
    file_name: str = "source.txt"
    context: str = ""

    def reading(self):
        document = read_bytes(self.source.encode(), self.file_name)
        reading = Reading.of(document, self.file_name, "file")
        return replace(reading, source=replace(reading.source, id="S1"))


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def public_cases(data, group):
    found = rows(data / f"support/{group}.jsonl")
    return [Case(group, row["claim"].strip(), row["source"], row["supported"]) for row in found]


def planted_cases():
    """In the groups `tuning`, `held out`, `domains`, `neighbours` and `documents`."""
    return [
        Case(r["part"], r[key], r["source"], key == "faithful", "source.md", r.get("context", ""))
        for path in PLANTED
        for r in rows(path)
        for key in ("faithful", "faulty")
    ]


def add_arguments(parser):
    parser.add_argument("data", type=Path, help="the folder that holds support/*.jsonl")
    parser.add_argument("--model", default=FITTED.fitted_with)
    parser.add_argument("--cache", default=":memory:", help="a file to keep model scores in")


class CachedEntailment:
    def __init__(self, name, path):
        self._name = name
        self._model = load_entailment(name, Events())
        self.knows = self._model.knows
        self._scores = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._scores.execute("create table if not exists s (m, p, h, e, c, primary key (m, p, h))")

    def judge(self, passage, statement):
        key = (self._name, passage, statement)
        query = "select e, c from s where m = ? and p = ? and h = ?"
        if row := self._scores.execute(query, key).fetchone():
            return Judgement(*row)
        found = self._model.judge(passage, statement)
        row = (*key, found.entailment, found.contradiction)
        self._scores.execute("insert or replace into s values (?, ?, ?, ?, ?)", row)
        return found


def report(group, supported, passed, alarmed):
    """Prints a group's rates, given for each claim its label, pass and false alarm."""
    kept = 100 * passed[supported].mean()
    caught = 100 * (1 - passed[~supported].mean())
    print(
        f"{group:22} balanced accuracy {(kept + caught) / 2:5.1f}   faithful passed {kept:5.1f}%"
        f"   faulty caught {caught:5.1f}%   false alarms {100 * alarmed[supported].mean():4.1f}%"
        f"   ({len(supported)} claims)"
    )
