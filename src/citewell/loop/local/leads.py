"""Finds the names in a note that are worth a search, and words the question anew for each."""

import re
from collections.abc import Iterator

from citewell.evidence.sentences import sentences
from citewell.evidence.words import terms
from citewell.loop.findings import Findings, Lead, Note
from citewell.loop.local.lexicon import Lexicon
from citewell.loop.local.odds import log_odds
from citewell.loop.local.question import needed_terms
from citewell.ranking.names import Name, find_names
from citewell.ranking.overlap import Rarity, coverage, name_match
from citewell.ranking.passages import Passage

_MENTIONS_COUNTED = 12
_CUE_REACH = 5
_WORD = re.compile(r"\S+")


def find_leads(findings: Findings, index: int, lexicon: Lexicon) -> list[Lead]:
    note = findings.notes[index]
    known = {term for link in findings.chain(note) for term in terms(link.query.text)}
    leads: dict[tuple[str, ...], Lead] = {}
    for name, start, end in _mentions(note.passage, lexicon):
        key = tuple(terms(name.text))
        if not key or set(key) <= known:
            continue
        signals = _signals(note, name, note.passage.text[start:end], start, lexicon)
        if not signals["has_page"] and not signals["common"]:
            continue
        if key not in leads or signals["cue"] > leads[key].signals["cue"]:
            offset = note.passage.start
            leads[key] = Lead(name.text, index, offset + start, offset + end, signals)
    return list(leads.values())


def _mentions(passage: Passage, lexicon: Lexicon) -> Iterator[tuple[Name, int, int]]:
    """Each name, placed within its sentence, and that sentence's span in the passage."""
    titles = lexicon.subjects_within(passage.text)
    for position, sentence in enumerate(sentences(passage.text)):
        text = passage.text[sentence.start : sentence.end]
        if position == 0:
            # Other documents may mention the thing that this one is about.
            for subject in (*passage.subjects[:2], passage.heading):
                yield Name(subject.partition(" (")[0], 0, 0), sentence.start, sentence.end
        for name in _names_in(text, titles):
            yield name, sentence.start, sentence.end


def _names_in(text: str, titles: list[str]) -> list[Name]:
    names = find_names(text)
    for title in titles:
        bare = title.partition(" (")[0]
        start = text.lower().find(bare.lower())
        end = start + len(bare)
        if start >= 0 and not any(name.start <= start and end <= name.end for name in names):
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
    has_page = lexicon.subject_match(name.text, passage)
    is_subject = max((name_match(name.text, s, rarity) for s in passage.subjects), default=0.0)
    return {
        "source_odds": log_odds(note.score),
        "has_page": has_page,
        "exact_page": float(has_page > 0.95),
        "common": lexicon.mentions(name.text, passage, _MENTIONS_COUNTED) / _MENTIONS_COUNTED,
        "rarity": max(map(rarity, terms(name.text))),
        "several_words": float(" " in name.text),
        "lower_case": float(name.text.islower()),
        "cue": _cue(relation, sentence[: name.start], rarity),
        "cue_after": _cue(relation, " ".join(sentence[name.end :].split()[::-1]), rarity),
        "shares_words": coverage(terms(name.text), set(asked), rarity),
        "sentence_overlap": coverage(relation, set(terms(sentence)), rarity),
        "is_subject": is_subject,
        "first_sentence": float(offset == 0),
        "left_open": 1 - coverage(asked, set(terms(passage.in_context)), rarity),
    }


def _cue(relation: list[str], before: str, rarity: Rarity) -> float:
    """How closely a word of the question leads up to the name, as "directed by" does."""
    stems = {term[:5] for term in relation}
    for distance, term in enumerate(reversed(terms(before)[-_CUE_REACH:])):
        if term[:5] in stems:
            return 1 / (1 + distance / 2)
    return 0.0


def reworded(question: str, name: str, evidence: str, rarity: Rarity) -> str:
    """The question, with the stretch that the evidence has settled replaced by the name.

    "Who leads the team that runs billing?" becomes "Who leads the Payments team?".
    """
    settled = {term[:6] for term in terms(evidence)}
    pieces = list(_WORD.finditer(question.rstrip("?？ ")))
    best, span = 0.0, None
    total, first = 0.0, 0
    for position, piece in enumerate(pieces):
        if total <= 0:
            total, first = 0.0, position
        total += sum(rarity(t) if t[:6] in settled else -0.4 * rarity(t) for t in terms(piece[0]))
        if total > best:
            best, span = total, (pieces[first].start(), piece.end())
    if span is None:
        return f"{name} {question}"
    before, after = question[: span[0]], question[span[1] :]
    if possessive := re.search(r"['’]s$", question[: span[1]]):
        after = possessive[0] + after
    before = re.sub(r"\b(?:the (?:\w+ )?(?:that|who|which) (?:\w+ )?|the )$", "", before)
    return f"{before}{name}{after}".strip()
