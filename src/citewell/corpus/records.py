"""What the word index takes of each passage. The reader processes import this, so it is light."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citewell.evidence.sources import Reading
from citewell.evidence.words import spaced_terms
from citewell.ranking.overlap import name_terms
from citewell.ranking.passages import Passage, each_passage


@dataclass(frozen=True)
class Entry:
    """A passage as the index holds it. Its text stays in the store."""

    key: int
    path: str
    snapshot_id: str
    start: int
    end: int
    heading: str
    subjects: Sequence[str]
    opens_in_code: bool


class Record(NamedTuple):
    path: str
    key: int
    text_terms: str
    subject_terms: str
    # The fields of an `Entry`, as a JSON list.
    entry: bytes


def records_of(readings: dict[str, Reading]) -> list[Record]:
    return [
        record
        for path, reading in readings.items()
        for record in passage_records(path, each_passage(reading))
    ]


def passage_records(path: str, passages: Iterable[Passage]) -> list[Record]:
    records = []
    for passage in passages:
        text, subjects = passage.in_context, passage.subjects
        # Named by content, so that an edit to a file keeps the vectors of its other passages.
        key = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
        place = [path, passage.source.snapshot_id, passage.start, passage.end]
        entry = json.dumps([key, *place, passage.heading, subjects, passage.opens_in_code])
        named = dict.fromkeys(term for name in subjects for term in name_terms(name))
        records.append(Record(path, key, spaced_terms(text), " ".join(named), entry.encode()))
    return records
