"""Finds the names in a note that are worth a search, and words the question anew for each."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from citewell.evidence.sentences import sentences
from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Lead, Note
from citewell.loop.local.excerpts import Excerpt
from citewell.loop.local.implied import ORIGIN_WORD, converses
from citewell.loop.local.lexicon import Lexicon
from citewell.loop.local.odds import log_odds
from citewell.loop.local.question import needed_terms
from citewell.ranking.names import Name, find_names
from citewell.ranking.overlap import coverage, name_match
from citewell.ranking.passages import Passage
from citewell.ranking.relevance import Relevance

_MENTIONS_COUNTED = 12
_SENTENCES_SCORED = 4
# More terms than this make a headline, not a name.
_LONGEST_NAME = 6
_CUE_REACH = 5
# "A Welsh poet" and "in May 1990" are capitalised, but name nothing to search for.
_ADJECTIVE = re.compile(
    rf"\b(?:an? (?:[\w-]+ )?|by )((?:{ORIGIN_WORD}[ -])*{ORIGIN_WORD}) (?=([a-z]+))"
)
_DATE = re.compile(
    r"(?:(?:January|February|March|April|May|June|July|August|September|October|November|"
    r"December) \d+|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
)


def find_leads(
    findings: Findings, index: int, lexicon: Lexicon, relevance: Relevance
) -> list[Lead]:
    note = findings.notes[index]
    known = {term for link in findings.chain(note) for term in terms(link.query.text)}
    leads: dict[tuple[str, ...], Lead] = {}
    for name, start, end in _mentions(note.passage, lexicon):
        key = tuple(terms(name.text))
        if not 0 < len(key) <= _LONGEST_NAME or set(key) <= known:
            continue
        signals = _signals(note, name, note.passage.text[start:end], start, lexicon)
        is_plain_word = (
            " " not in name.text
            and name.text.isalpha()
            and name.end
            and (name.start == 0 or name.text.islower())
        )
        if signals["exact_page"] == 0 and is_plain_word:
            continue
        if not signals["has_page"] and not signals["common"]:
            continue
        if key not in leads or signals["cue"] > leads[key].signals["cue"]:
            offset = note.passage.start
            leads[key] = Lead(name.text, index, offset + start, offset + end, signals)
    return _with_relevance(list(leads.values()), note, relevance)


def _with_relevance(leads: list[Lead], note: Note, relevance: Relevance) -> list[Lead]:
    """Adds how well each lead fits the question, beside the others in its passage."""
    passage = note.passage
    spans = list(dict.fromkeys((lead.start, lead.end) for lead in leads))[:_SENTENCES_SCORED]
    texts = [Excerpt(passage, start, end).labelled for start, end in spans]
    scores = dict(zip(spans, relevance.score(note.query.text, texts), strict=True))
    best, worst = max(scores.values(), default=0.0), min(scores.values(), default=0.0)
    behind = [min(5.0, best - scores.get((lead.start, lead.end), worst)) for lead in leads]
    best_cue = max((lead.signals["cue"] for lead in leads), default=0.0)
    return [
        replace(
            lead,
            signals=lead.signals
            | {"behind_best": distance, "outcued": best_cue - lead.signals["cue"]},
        )
        for lead, distance in zip(leads, behind, strict=True)
    ]


def _mentions(passage: Passage, lexicon: Lexicon) -> Iterator[tuple[Name, int, int]]:
    """Each name, placed within its sentence, and that sentence's span in the passage."""
    titles = lexicon.subjects_within(passage.text)
    for position, sentence in enumerate(sentences(passage.text)):
        text = passage.text[sentence.start : sentence.end]
        if position == 0:
            # Other documents may mention the thing that this one is about.
            for subject in [s for s in passage.subjects if s != passage.heading] or [passage.name]:
                yield Name(subject.partition(" (")[0], 0, 0), sentence.start, sentence.end
        adjectives = {match.span(1) for match in _ADJECTIVE.finditer(text) if terms(match[2])}
        for name in _names_in(text, titles):
            is_label = text[name.end : name.end + 1] == ":" and name.start == 0
            is_adjective = any(start <= name.start and name.end <= end for start, end in adjectives)
            if not (is_label or is_adjective or _DATE.fullmatch(name.text)):
                yield name, sentence.start, sentence.end


def _names_in(text: str, titles: list[str]) -> list[Name]:
    names = find_names(text)
    for title in titles:
        bare = title.partition(" (")[0]
        start = text.lower().find(bare.lower())
        end = start + len(bare)
        if start >= 0:
            names.append(Name(text[start:end], start, end))
    return names


def _signals(
    note: Note, name: Name, sentence: str, offset: int, lexicon: Lexicon
) -> dict[str, float]:
    passage, rarity = note.passage, lexicon.rarity
    subject_terms = {
        term for subject in (passage.context, *passage.subjects) for term in terms(subject)
    }
    asked = needed_terms(note.query.text)
    relation = [term for term in asked if term not in subject_terms]
    before = sentence[: name.start]
    label = terms(before) if before.endswith(": ") else []
    has_page = lexicon.subject_match(name.text, passage)
    is_subject = max((name_match(name.text, s, rarity) for s in passage.subjects), default=0.0)
    return {
        "source_odds": log_odds(note.score),
        "has_page": has_page,
        "exact_page": float(has_page > 0.95),
        "common": lexicon.mentions(name.text, passage, _MENTIONS_COUNTED) / _MENTIONS_COUNTED,
        "asked_field": float(bool(label) and set(label) <= set(asked)),
        "names_nearer": math.log1p(len(find_names(before))),
        "rarity": max(map(rarity, terms(name.text))),
        "several_words": float(" " in name.text),
        "lower_case": float(name.text.islower()),
        "cue": _cue(relation, before),
        "cue_after": _cue(relation, " ".join(sentence[name.end :].split()[::-1])),
        "shares_words": coverage(terms(name.text), set(asked), rarity),
        "sentence_overlap": coverage(relation, set(terms(sentence)), rarity),
        "is_subject": is_subject,
        "inside_name": float(
            any(n.start <= name.start < n.end and n.text != name.text for n in find_names(sentence))
        ),
        "third_hop": float(note.query.lead is not None),
        "first_sentence": float(offset == 0),
        "left_open": 1 - coverage(asked, set(terms(passage.in_context)), rarity),
    }


def _cue(relation: list[str], before: str) -> float:
    """How closely a word of the question leads up to the name, as "directed by" does."""
    stems = {term[:5] for term in (*relation, *converses(relation))}
    for distance, term in enumerate(reversed(terms(before)[-_CUE_REACH:])):
        if term[:5] in stems:
            return 1 / (1 + distance / 2)
    return 0.0
