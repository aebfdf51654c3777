"""The word index of one folder, on tantivy."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from citewell.corpus.records import Entry, Record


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
    folder: Path, paths: Sequence[str], records: Iterable[Record]
) -> dict[str, list[int]]:
    """Replaces the passages of these files, all at once, and returns the keys of the new ones.

    Only one process may write at a time.
    """
    folder.mkdir(parents=True, exist_ok=True)
    writer = tantivy.Index(_SCHEMA, str(folder)).writer(heap_size=64_000_000, num_threads=1)
    for path in paths:
        writer.delete_documents_by_term("path", path)
    keys: dict[str, list[int]] = {path: [] for path in paths}
    for record in records:
        keys[record.path].append(record.key)
        writer.add_document(_document(record))
    writer.commit()
    writer.wait_merging_threads()
    return keys


def _document(record: Record) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text("path", record.path)
    document.add_text("key", str(record.key))
    document.add_text("text", record.text_terms)
    document.add_text("subject", record.subject_terms)
    document.add_bytes("entry", record.entry)
    return document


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
