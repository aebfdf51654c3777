"""The word index of one folder, on tantivy."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from citewell.evidence.words import spaced_terms
from citewell.ranking.overlap import name_terms
from citewell.ranking.passages import Passage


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
    opens_in_code: bool = False


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in ("path", "key"):
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic")
    # The terms are made in `evidence.words`, so that a query is never parsed as syntax.
    for field in ("text", "subject"):
        builder.add_text_field(field, tokenizer_name="whitespace")
    builder.add_bytes_field("entry", stored=True)
    return builder.build()


_SCHEMA = _schema()


def write_index(
    folder: Path, files: Iterable[tuple[str, Iterable[Passage]]]
) -> dict[str, list[int]]:
    """Replaces the passages of these files, all at once, and returns the keys of the new ones.

    Only one process may write at a time.
    """
    folder.mkdir(parents=True, exist_ok=True)
    writer = tantivy.Index(_SCHEMA, str(folder)).writer(heap_size=64_000_000, num_threads=1)
    keys: dict[str, list[int]] = {}
    for path, passages in files:
        writer.delete_documents_by_term("path", path)
        keys[path] = []
        for passage in passages:
            key, document = _document(path, passage)
            keys[path].append(key)
            writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    return keys


def _document(path: str, passage: Passage) -> tuple[int, tantivy.Document]:
    text = passage.in_context
    # Named by content, so that an edit to a file keeps the vectors of its other passages.
    key = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
    place = [path, passage.source.snapshot_id, passage.start, passage.end]
    entry = [key, *place, passage.heading, passage.subjects, passage.opens_in_code]
    subject_terms = dict.fromkeys(term for name in passage.subjects for term in name_terms(name))
    document = tantivy.Document()
    document.add_text("path", path)
    document.add_text("key", str(key))
    document.add_text("text", spaced_terms(text))
    document.add_text("subject", " ".join(subject_terms))
    document.add_bytes("entry", json.dumps(entry).encode())
    return key, document


class WordIndex:
    """The index as it was when opened, whatever is written to it afterwards."""

    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader(reload_policy="manual")
        self._searcher = index.searcher()
        self.size = self._searcher.num_docs

    def having(self, term: str) -> int:
        return self._searcher.doc_freq("text", term)

    def search(self, wanted: Sequence[str], limit: int, name: Sequence[str] = ()) -> list[Entry]:
        """BM25, with credit for neighbouring words. With `name`, only passages that have it."""
        clauses = [(Occur.Should, _term("text", term)) for term in dict.fromkeys(wanted)]
        for pair in dict.fromkeys(pairwise(wanted)):
            clauses.append((Occur.Should, Query.boost_query(_phrase(pair), 0.25)))
        if name:
            clauses.append((Occur.Must, _phrase(name)))
        return self._top(Query.boolean_query(clauses), limit)

    def about(self, wanted: Sequence[str], limit: int) -> list[Entry]:
        """The passages whose subjects have most of these terms."""
        clauses = [(Occur.Should, _term("subject", term)) for term in dict.fromkeys(wanted)]
        return self._top(Query.boolean_query(clauses), limit)

    def in_file(self, path: str, headings: Sequence[str]) -> list[Entry]:
        """The passage of one file that opens a section with such a heading."""
        wanted = Query.term_set_query(_SCHEMA, "subject", [*headings])
        clauses = [(Occur.Must, _term("path", path)), (Occur.Must, wanted)]
        return self._top(Query.boolean_query(clauses), 1)

    def with_key(self, key: int) -> list[Entry]:
        return self._top(_term("key", str(key)), 1)

    def _top(self, query: Query, limit: int) -> list[Entry]:
        hits = self._searcher.search(query, max(limit, 1), count=False).hits
        return [self._entry(address) for _, address in hits]

    def _entry(self, address: tantivy.DocAddress) -> Entry:
        return Entry(*json.loads(self._searcher.doc(address)["entry"][0]))


def _term(field: str, term: str) -> Query:
    return Query.term_query(_SCHEMA, field, term)


def _phrase(run: Sequence[str]) -> Query:
    return _term("text", run[0]) if len(run) == 1 else Query.phrase_query(_SCHEMA, "text", [*run])
