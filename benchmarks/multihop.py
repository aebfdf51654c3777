"""The multi-hop question sets, laid out as folders of Markdown files."""

import json
from dataclasses import dataclass
from pathlib import Path

SETS = ("2wiki", "hotpotqa", "musique", "2wiki-untitled")


@dataclass(frozen=True)
class Question:
    question: str
    answers: list[str]
    # The ids of the passages that the answer needs. None are listed for an unanswerable one.
    gold: list[str]


def folder_of(name: str, data: Path, work: Path) -> Path:
    """One file for each passage, named by its id."""
    folder = work / name
    if not folder.is_dir():
        folder.mkdir(parents=True)
        for passage in _records(name, data, "passages"):
            heading = "" if name.endswith("-untitled") else f"# {passage['title']}\n\n"
            (folder / f"{passage['id']}.md").write_text(heading + passage["text"], "utf-8")
    return folder


def questions_of(name: str, data: Path, half: str) -> list[Question]:
    """The weights are fitted on the `fit` half, so only the `held-out` half is a fair test."""
    questions = [Question(**record) for record in _records(name, data, "questions")]
    return questions[
        {"fit": slice(0, None, 2), "held-out": slice(1, None, 2)}.get(half, slice(None))
    ]


def passage_id(uri: str) -> str:
    return Path(uri).stem


def _records(name: str, data: Path, kind: str) -> list[dict]:
    path = data / "multihop" / name.removesuffix("-untitled") / f"{kind}.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
