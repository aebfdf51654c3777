"""Opens what the user names as a source, and searches or reads it without starting a run."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.api.request import checked_question, checked_sources
from citewell.corpus.corpus import Corpus
from citewell.corpus.folder import existing_path
from citewell.errors import InputError, ServiceError, UnreadableError
from citewell.evidence.sources import Reading, is_address
from citewell.loop.findings import Query, Result
from citewell.loop.gather import Searcher
from citewell.loop.searchers import FileSearcher, PageSearcher
from citewell.parts import Parts
from citewell.ranking.overlap import unknown_rarity
from citewell.ranking.passages import Passage
from citewell.ranking.relevance import Relevance
from citewell.web.client import Web
from citewell.web.copies import fold_copies
from citewell.web.search import SearchOutcome

_MIN_CANDIDATES = 30


@dataclass(frozen=True)
class Hit:
    uri: str
    title: str
    locator: str | None
    start: int
    end: int
    text: str
    score: float


async def open_sources(
    sources: Sequence[str], passages: int, web: Web, parts: Parts
) -> tuple[list[Searcher], Corpus | None]:
    """A source that fails costs a notice, unless all of them do."""
    paths = [source for source in sources if not is_address(source)]
    addresses = [source for source in sources if is_address(source)]
    outcomes = await asyncio.gather(
        *(read_address(address, web) for address in addresses), return_exceptions=True
    )
    pages = [outcome for outcome in outcomes if isinstance(outcome, Reading)]
    for outcome in outcomes:
        if isinstance(outcome, InputError | ServiceError) and (pages or paths):
            parts.events.notice(str(outcome))
        elif isinstance(outcome, BaseException):
            raise outcome
    corpus = await parts.corpus(paths) if paths else None
    searchers: list[Searcher] = [FileSearcher(corpus, passages)] if corpus else []
    return [*searchers, *([PageSearcher(pages, passages)] if pages else [])], corpus


async def read_address(address: str, web: Web) -> Reading:
    try:
        return await web.read(address, typed=True)
    except (UnreadableError, ServiceError) as error:
        kind = ServiceError if isinstance(error, ServiceError) else InputError
        raise kind(f"Cannot read {address}: {str(error).rstrip('.')}.") from error


async def read_source(source: str, parts: Parts, *, fresh: bool = False) -> Reading:
    if is_address(source):
        async with parts.web(fresh=fresh) as web:
            return await read_address(source, web)
    path = existing_path(source)
    if path.is_dir():
        raise InputError(f"{source} is a folder. Name one file.")
    try:
        return Reading.of(await parts.readers.read_file(path), str(path), "file", path.stem)
    except UnreadableError as error:
        raise InputError(f"Cannot read {source}: {str(error).rstrip('.')}.") from error


async def search_sources(text: str, sources: Sequence[str], top: int, parts: Parts) -> list[Hit]:
    query = Query(checked_question(text, parts.settings.max_question_characters), "")
    async with parts.web() as web:
        candidates = max(top, _MIN_CANDIDATES)
        searchers, corpus = await open_sources(checked_sources(sources), candidates, web, parts)
    results, readings = await search_each(query, searchers)
    passages = [passage for result in results for passage in result.passages]
    best = (await ranked(query.text, passages, corpus, parts))[:top]
    return [_hit(score, passage, readings[passage.source.uri]) for score, passage in best]


async def search_each(
    query: Query, searchers: Sequence[Searcher]
) -> tuple[list[Result], dict[str, Reading]]:
    """The results, and the readings that they are from by their `uri`."""
    found = [await searcher.search(query) for searcher in searchers]
    return [result for result, _ in found], {r.source.uri: r for _, some in found for r in some}


async def search_and_read(query: str, web: Web) -> tuple[SearchOutcome, list[Reading]]:
    """With the pages that it found, less copies."""
    outcome = await web.search(query)
    pages = await asyncio.gather(*map(web.read_result, outcome.results))
    return outcome, await asyncio.to_thread(fold_copies, filter(None, pages))


async def ranked(
    query: str, passages: Sequence[Passage], corpus: Corpus | None, parts: Parts
) -> list[tuple[float, Passage]]:
    """Each with its score, best first."""
    relevance = Relevance(await parts.reranker(), corpus.rarity if corpus else unknown_rarity)
    scores = await asyncio.to_thread(relevance.score, query, [p.in_context for p in passages])
    return sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0])


def _hit(score: float, passage: Passage, reading: Reading) -> Hit:
    locator = reading.snapshot.locate(passage.start)
    source = passage.source
    return Hit(
        source.uri,
        passage.context,
        locator,
        passage.start,
        passage.end,
        passage.text,
        round(score, 3),
    )
