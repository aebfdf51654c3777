"""Chooses what to show of a long text: passages for a model, and sentences for a person."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

from citewell.checks.grammar import opening_pronoun
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sentences import sentences
from citewell.evidence.sources import Quote, Reading
from citewell.evidence.words import terms
from citewell.loop.local.question import is_broad, names_in
from citewell.ranking.overlap import best_by_words
from citewell.ranking.passages import Passage, split_passages
from citewell.ranking.relevance import Relevance

_MOST_QUOTES = 3
_PASSAGES_READ = 8
_MOST_SENTENCES = 40
# On the reranker's scale: below the first nothing answers, and the second parts best from rest.
_ANSWERS = -1.0
_NEARLY_AS_GOOD = 1.5
# Without names, answers score far lower, and only the unrelated score below this.
_RELATED = -8.0


def best_part(reading: Reading, query: str, characters: int) -> list[Passage]:
    """The passages that bear most on the query, as many as fit, in the order of the text."""
    passages = split_passages(reading)
    kept = fitting(best_by_words(query, passages, len(passages)), characters)
    return sorted(kept, key=lambda passage: passage.start)


def fitting(ranked: Iterable[Passage], characters: int) -> list[Passage]:
    kept: list[Passage] = []
    for passage in ranked:
        size = len(passage.heading) + len(passage.text) + len("# \n\n\n")
        if size <= characters or not kept:
            kept.append(passage)
            characters -= size
    return kept


def joined(passages: Iterable[Passage]) -> str:
    lines, heading = [], ""
    for passage in passages:
        is_new = passage.heading not in ("", heading, passage.source.title)
        lines.append(f"# {passage.heading}\n{passage.text}" if is_new else passage.text)
        heading = passage.heading
    return "\n\n".join(lines)


def word_for_word(quote: Quote, about: str = "") -> Claim:
    """`about` goes before a sentence that does not name it."""
    text = " ".join(quote.text.split())
    if not set(terms(about)) <= set(terms(text)):
        text = f"{about}: {text}"
    claim = Claim(text=text, cites=(quote.source,), quotes=(quote,))
    return claim.with_checks([Check("source", "passed", "the source says this word for word")])


def statements(reading: Reading) -> list[Claim]:
    """All the sentences of a short text, as they stand."""
    found = (s for s in sentences(reading.snapshot.text) if s.kind != "heading")
    return [word_for_word(reading.quote(s.start, s.end)) for s in found]


def best_sentences(
    question: str,
    passages: Sequence[Passage],
    readings: dict[str, Reading],
    relevance: Relevance,
    is_wary: bool,
) -> list[Claim]:
    """Blocking. Those that answer the question, if any do. `is_wary` is for when none may."""
    found = [
        (readings[p.source.id].quote(p.start + s.start, p.start + s.end), p)
        for p in best_by_words(question, _on_subject(question, passages), _PASSAGES_READ)
        for s in sentences(p.text)
        if s.kind != "code"
    ][:_MOST_SENTENCES]
    if is_wary:
        texts = [f"{p.heading}. {quote.text}" for quote, p in found]
        found = list(compress(found, _past_the_names(question, texts, relevance)))
    scores = relevance.score(question, [f"{p.context}. {quote.text}" for quote, p in found])
    if not found or max(scores) < _ANSWERS:
        # "Summarise this page" is answered by no one sentence.
        openings = found[:_MOST_QUOTES] if len(readings) == 1 and is_broad(question) else []
        return [word_for_word(quote) for quote, _ in openings]
    ranked = sorted(zip(scores, found, strict=True), key=lambda pair: -pair[0])[:_MOST_QUOTES]
    good = max(_ANSWERS, max(scores) - _NEARLY_AS_GOOD)
    # Taken from its place, "It is cheaper" needs a subject, unless the question has just that one.
    is_clear = len(names_in(question)) == 1
    return [
        word_for_word(quote, "" if is_clear or not opening_pronoun(quote.text) else _place(passage))
        for score, (quote, passage) in ranked
        if score >= good
    ]


def _past_the_names(question: str, texts: Sequence[str], relevance: Relevance) -> list[bool]:
    """Which texts bear on what is asked. By its name alone, all that is said of a thing would."""
    names = re.compile("|".join(map(re.escape, names_in(question))))
    if not names.pattern or is_broad(question) or not terms(names.sub("it", question)):
        return [True] * len(texts)
    scores = relevance.score(names.sub("it", question), [names.sub("It", text) for text in texts])
    return [score >= _RELATED for score in scores]


def _place(passage: Passage) -> str:
    return passage.heading or passage.name


def _on_subject(question: str, passages: Sequence[Passage]) -> Sequence[Passage]:
    """What is said of one team reads just as well as an answer about another."""
    names = [set(terms(name)) for name in names_in(question)]
    return [p for p in passages if any(n <= set(terms(p.in_context)) for n in names)] or passages
