"""Chooses what an episode tells in the time that it has, and writes its show notes."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.evidence.codec import to_data
from citewell.evidence.report import Report
from citewell.evidence.sources import Source
from citewell.evidence.words import terms
from citewell.loop.journal import Journal
from citewell.loop.model.wording import tidy
from citewell.recipes.podcast.script import (
    WORDS_A_MINUTE,
    Exchange,
    Outline,
    exchanges_of,
    minutes_of,
    turns_of,
)
from citewell.recipes.retelling.framing import Subject, is_safe_question
from citewell.recipes.retelling.material import Material
from citewell.recipes.retelling.points import ANSWER, FINDING, Point, best_first, leans_back
from citewell.recipes.retelling.public import is_sentence, public_address, title_of
from citewell.recipes.retelling.rewriter import Rewriter, Told
from citewell.render.escaping import escape

USUAL_MINUTES = 5

_SYSTEM = """You write a podcast for two hosts from checked facts, each shown after its ids in \
square brackets. It is heard and not read, so keep sentences short and plain. Code adds the \
welcome, the credits and the goodbye. Reply with JSON.

- hook: one sentence with the most striking fact, to open on.
- exchanges: the conversation, with the direct answer to the subject first. In each, one host asks \
a question and the other gives an answer of one to three sentences. A question is short, starts \
with what, why, how, who, when or where, keeps to the words of one sentence of its answer, in \
their order, and states nothing.
- takeaway: one sentence with the fact to remember."""
_JOB = (
    "Write up to {words} words, in up to {count} sentences. Tell each fact once. If the facts do "
    "not fill that, write less."
)
_HOOK_WORDS = 35
_TAKEAWAY_TERMS = 3
# With fewer points than this, to open on one or to repeat one would only be padding.
_FULL_EPISODE = 5
_FURTHER_TRIES = 6
_SHORT_OF_TIME = 0.75


@dataclass(frozen=True)
class DraftExchange:
    question: str
    answer: list[Told]


@dataclass(frozen=True)
class Draft:
    hook: Told
    exchanges: list[DraftExchange]
    takeaway: Told


async def write_episode(
    minutes: float | None, material: Material, rewriter: Rewriter | None, journal: Journal
) -> Report:
    """`minutes` is a ceiling. An episode with less to tell is shorter."""
    most = minutes or USUAL_MINUTES
    outline = _assembled(material, most)
    if rewriter and (written := await _rewritten(material, outline.points, most, rewriter)):
        outline = _cut(written, material, most)
    turns = turns_of(outline, material)
    length = minutes_of(turns)
    if minutes and length < _SHORT_OF_TIME * minutes:
        journal.events.notice(
            f"The checked facts fill about {length:.1f} of the {minutes:g} minutes. "
            "Deeper research would give more to tell."
        )
    if not material.subject.is_english:
        journal.events.notice(
            "The script is not in English, so the hosts only tell the facts, and figures stay in "
            "digits. Choose voices for its language with CITEWELL_SPEECH_VOICES."
        )
    podcast = {
        "title": material.subject.title,
        "minutes": round(length, 1),
        "turns": to_data(turns),
        "show_notes": _show_notes(material.sources_of(outline.points)),
    }
    withheld = rewriter.withheld if rewriter else ()
    return material.report("podcast", outline.points, withheld, journal.spent, podcast)


def _assembled(material: Material, minutes: float) -> Outline:
    """The best points that fit, in the run's order. There is always one."""
    best = best_first(material.points)

    def outline(chosen: Sequence[Point]) -> Outline:
        return _outline([point for point in material.points if point in chosen], material.subject)

    def is_too_long(chosen: Sequence[Point]) -> bool:
        return minutes_of(turns_of(outline(chosen), material)) > minutes

    count = bisect(range(2, len(best) + 1), False, key=lambda n: is_too_long(best[:n])) + 1
    chosen = best[:count]
    # A shorter point may fit where the next one did not.
    for point in best[count + 1 : count + _FURTHER_TRIES]:
        chosen += [] if is_too_long([*chosen, point]) else [point]
    return outline(chosen)


def _outline(points: Sequence[Point], subject: Subject) -> Outline:
    """The hook is a figure about the subject itself, and the takeaway is the run's answer."""
    first, *others = points = _in_speaking_order(points)
    if len(points) < _FULL_EPISODE:
        return Outline(exchanges_of(points))
    named = set(terms(subject.text))
    figures = [p for p in others if re.search(r"\d", p.text) and named & set(terms(p.text))]
    hook = next(filter(_stands_alone, best_first(figures)), None)
    says_enough = subject.is_question or len(set(terms(first.text)) - named) >= _TAKEAWAY_TERMS
    takeaway = first if first.rank == ANSWER and says_enough and _stands_alone(first) else None
    return Outline(exchanges_of([p for p in points if p is not hook]), hook, takeaway)


def _stands_alone(point: Point) -> bool:
    is_short = len(point.text.split()) <= _HOOK_WORDS
    return is_short and not point.is_cell and is_sentence(point.text) and not leans_back(point.text)


def _in_speaking_order(points: Sequence[Point]) -> list[Point]:
    """A listener follows one topic or column at a time, and one source of loose findings."""

    def group(point: Point) -> object:
        if point.topic:
            return point.topic
        return point.sources[0] if point.is_quoted and point.rank == FINDING else point

    groups = list(dict.fromkeys(map(group, points)))
    return sorted(points, key=lambda point: groups.index(group(point)))


async def _rewritten(
    material: Material, points: Sequence[Point], minutes: float, rewriter: Rewriter
) -> Outline | None:
    count = min(rewriter.most_sentences, 2 * len(points) + 2)
    job = _JOB.format(words=round(minutes * WORDS_A_MINUTE), count=count)
    offered = [point for point in material.points if point in points]
    if (draft := await rewriter.ask(_SYSTEM, job, Draft, offered)) is None:
        return None
    asked = draft.exchanges[:count]
    passages = await rewriter.check(
        [[draft.hook], *(e.answer[:6] for e in asked), [draft.takeaway]]
    )
    if passages is None:
        return None
    hook, *answers, takeaway = passages
    exchanges = [
        _exchange(e.question, a, material) for e, a in zip(asked, answers, strict=True) if a
    ]
    if 3 * sum(len(exchange.answer) for exchange in exchanges) < min(len(points), count):
        rewriter.give_up("Its script left out most of the facts.")
        return None
    if len(points) < _FULL_EPISODE:
        return Outline(tuple(exchanges), hook[0] if _adds_to(hook, exchanges) else None)
    return Outline(tuple(exchanges), next(iter(hook), None), next(iter(takeaway), None))


def _adds_to(hook: Sequence[Point], exchanges: Sequence[Exchange]) -> bool:
    told = {quote for exchange in exchanges for point in exchange.answer for quote in point.quotes}
    return bool(hook) and not told.issuperset(hook[0].quotes)


def _exchange(question: str, answer: Sequence[Point], material: Material) -> Exchange:
    facts = [material.subject.text, *(point.labelled for point in answer)]
    return Exchange(
        tuple(answer), tidy(question) if is_safe_question(tidy(question), facts) else ""
    )


def _cut(outline: Outline, material: Material, minutes: float) -> Outline:
    """Takes from the end until it fits, and keeps at least one point."""
    while minutes_of(turns_of(outline, material)) > minutes:
        *earlier, last = outline.exchanges
        if earlier:
            outline = replace(outline, exchanges=tuple(earlier))
        elif outline.hook or outline.takeaway:
            outline = Outline(outline.exchanges)
        elif len(last.answer) > 1:
            outline = Outline((Exchange(last.answer[:-1]),))
        else:
            break
    return outline


def _show_notes(sources: Sequence[Source]) -> str:
    """Markdown."""
    entries = (f"{number}. {_entry(source)}" for number, source in enumerate(sources, 1))
    return "\n".join(
        ["Every fact in this episode was checked against these sources:", "", *entries]
    )


def _entry(source: Source) -> str:
    weaker = "search snippet only" if source.kind == "snippet" else None
    details = ", ".join(filter(None, ((source.published_at or "")[:10], weaker)))
    entry = escape(f"{title_of(source)} ({details})" if details else title_of(source))
    return f"{entry}: <{address}>" if (address := public_address(source)) else entry
