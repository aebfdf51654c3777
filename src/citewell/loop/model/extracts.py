"""Word-for-word quotes, for the parts of a report where the model's own work will not do."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from citewell.evidence.claims import Claim
from citewell.evidence.report import ANALYSIS, SUMMARY
from citewell.evidence.sentences import sentences
from citewell.evidence.sources import Quote, Reading, Source
from citewell.evidence.words import terms
from citewell.loop.findings import Draft
from citewell.loop.model.lines import Line, Place
from citewell.loop.model.outline import Theme
from citewell.loop.model.quotebook import Quotebook
from citewell.ranking.passages import Passage
from citewell.ranking.relevance import Relevance

_QUOTES_A_SECTION = 3
_MOST_RIVALS = 30
_ALIKE = 0.5
# On the reranker's scale, where 0 parts an answer from what is only related.
_CLEARLY_BETTER = 1.0


def rival_quotes(
    claims: Sequence[Claim], book: Quotebook, reading: Callable[[Source], Reading]
) -> list[Quote]:
    """The sentences of other sources that are most like a claim, and so may agree or disagree."""
    wordings = [(claim.cites, wording) for claim in claims if (wording := set(terms(claim.text)))]
    likeness: dict[Quote, float] = {}
    for passage in (note.passage for note in book.notes.values()):
        for quote in (reading(passage.source).quote(*span) for span in _spans(passage)):
            present = set(terms(f"{passage.context} {quote.text}"))
            shares = (len(w & present) / len(w) for c, w in wordings if c != (quote.source,))
            likeness[quote] = max(shares, default=0.0)
    alike = [quote for quote, share in likeness.items() if share >= _ALIKE]
    return sorted(alike, key=lambda quote: -likeness[quote])[:_MOST_RIVALS]


def quoted_section(theme: Theme, book: Quotebook, relevance: Relevance) -> list[Line]:
    """The best sentence of each of the theme's best quotes."""
    lines = []
    for block, name in enumerate(theme.quote_ids[:_QUOTES_A_SECTION], 1):
        passage = book.notes[name].passage
        texts = [passage.text[a - passage.start : b - passage.start] for a, b in _spans(passage)]
        if scored := list(zip(relevance.score(theme.heading, texts), texts, strict=True)):
            lines.append(Line(max(scored)[1], (name,), Place(ANALYSIS, theme.heading, block)))
    return lines


def better_answer(
    question: str, summary: Sequence[Claim], local: Draft, relevance: Relevance
) -> list[Claim]:
    """The local summary, if it answers in full and the model's has missed what it found."""
    theirs = [claim for s in local.sections if s.title == SUMMARY for claim in s.claims]
    quotes = [quote for claim in summary for quote in claim.quotes]
    missed = [c for c in theirs if not any(a.overlaps(b) for a in c.quotes for b in quotes)]
    if local.gaps or not missed:
        return []
    texts = [" ".join(part.text for part in parts) for parts in (theirs, summary, quotes)]
    local_score, *own_scores = relevance.score(question, texts)
    if local_score < max(0.0, max(own_scores) + _CLEARLY_BETTER):
        return []
    return [replace(claim, heading=None, block=0) for claim in missed]


def _spans(passage: Passage) -> list[tuple[int, int]]:
    found = (sentence for sentence in sentences(passage.text) if sentence.kind != "code")
    return [(passage.start + sentence.start, passage.start + sentence.end) for sentence in found]
