"""A finished run as a post that fits its platform, sources included."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from citewell.evidence.report import Report
from citewell.evidence.sentences import split_prose
from citewell.evidence.sources import Source
from citewell.evidence.text import shorten
from citewell.evidence.words import terms
from citewell.loop.journal import Journal
from citewell.loop.model.wording import tidy
from citewell.recipes.post_platforms import Platform, X
from citewell.recipes.retelling.framing import is_safe_question
from citewell.recipes.retelling.material import Material
from citewell.recipes.retelling.points import Point, best_first, distinct, is_disputed, leans_back
from citewell.recipes.retelling.public import as_sentence, public_address, title_of
from citewell.recipes.retelling.rewriter import Rewriter, Told

_SYSTEM = """You write a post for {platform} from checked facts, each shown after its ids in \
square brackets. Code adds the sources. Reply with JSON.

- opening_question: a short question that the post answers. It starts with what, why, how, who, \
when or where, keeps to the words of one of your sentences, in their order, and has no figure.
- post: the sentences, the most telling first. Each must make sense without the others. Write \
plainly, as one professional to another, with no hype."""
_JOB = "Write the post in up to {count} sentences, each under {characters} characters."
_SENTENCE_CHARACTERS = 200
_FACTS_SHOWN = 20
_LEADING_POINTS = 2
_SHORT_TITLE = 70


@dataclass(frozen=True)
class Draft:
    opening_question: str
    post: list[Told]


async def write_post(
    platform: Platform, material: Material, rewriter: Rewriter | None, journal: Journal
) -> Report:
    points, lay_out = best_first(material.points), partial(_lay_out, platform, material)
    question, own = await _rewritten(platform, points, rewriter) if rewriter else ("", [])
    headline = _headline(material)
    # On X, the headline gets only the room that the facts leave, but a brief's need their market.
    least = material.subject.title if material.run.kind == "brief" else ""
    measured = partial(lay_out, least if platform is X else headline)
    # The checked sentences still serve if none of the model's fits.
    if told := _fitting(own, platform, measured) or _fitting(points, platform, measured):
        facts = [material.subject.text, *(point.labelled for point in told)]
        asked = [question] if question.endswith("?") and is_safe_question(question, facts) else []
        text = next(filter(platform.fits, (lay_out(h, told) for h in (*asked, headline, least))))
    else:
        text = _pointer(platform, material, points[0])
        journal.events.notice(
            f"No checked sentence fits on {platform.title}, so the post only points to its source."
        )
    post = {"platform": platform.name, "text": text, "length": platform.length(text)}
    return material.report("post", told, rewriter.withheld if rewriter else (), journal.spent, post)


async def _rewritten(
    platform: Platform, points: Sequence[Point], rewriter: Rewriter
) -> tuple[str, list[Point]]:
    """The model's opening question, and those of its sentences that passed."""
    system = _SYSTEM.format(platform=platform.title)
    job = _JOB.format(count=platform.points, characters=_SENTENCE_CHARACTERS)
    draft = await rewriter.ask(system, job, Draft, points[:_FACTS_SHOWN])
    passages = draft and await rewriter.check([draft.post[: 2 * platform.points]])
    return (tidy(draft.opening_question), passages[0]) if draft and passages else ("", [])


def _fitting(
    points: Sequence[Point], platform: Platform, lay_out: Callable[[Sequence[Point]], str]
) -> list[Point]:
    """A sentence is never cut to fit: what is left of it could say something else."""
    told: list[Point] = []
    for point in distinct(points):
        forms = [point] if told else _whole_then_shorter(point)
        told += [form for form in forms if platform.fits(lay_out([*told, form]))][:1]
        if len(told) == platform.points:
            break
    # Half a column would be unfair to those whom it leaves out.
    halved = {point.topic for point in points if point.is_cell and point not in told}
    return [point for point in told if not (point.is_cell and point.topic in halved)] or told


def _whole_then_shorter(point: Point) -> Iterator[Point]:
    """A quote of several sentences may stop after any of them."""
    yield point
    if point.is_quoted:
        for _, end in reversed(list(split_prose(point.text))[:-1]):
            if point.text[end - 1] in ".!?。":
                yield replace(point, text=point.text[:end])


def _headline(material: Material) -> str:
    subject = material.subject
    if subject.is_question or not subject.is_english:
        return subject.title
    return f"{subject.title}: what the sources say"


def _lay_out(platform: Platform, material: Material, headline: str, points: Sequence[Point]) -> str:
    sources = material.sources_of(points)
    blocks = [headline]
    for column, group in groupby(points, key=lambda point: point.topic if point.is_cell else None):
        lines = [_line(point, material, sources if len(sources) > 1 else []) for point in group]
        leading = 0 if column or len(blocks) > 1 else _LEADING_POINTS
        if not column and len(lines) <= leading + 1:
            blocks += lines
            continue
        more = "Also worth knowing:" if material.subject.is_english else ""
        items = [column or more, *(f"• {line}" for line in lines[leading:])]
        blocks += [*lines[:leading], "\n".join(items).strip()]
    return "\n\n".join(filter(None, [*blocks, _credits(platform, material, sources)]))


def _line(point: Point, material: Material, numbered: list[Source]) -> str:
    text = f"“{point.text}”" if point.is_quoted else as_sentence(point.text)
    # A title is among the sources anyway, and is repeated only where the headline cannot serve.
    is_in_headline = set(terms(point.title)) & set(terms(material.subject.text))
    title = point.title if leans_back(point.text) or not is_in_headline else ""
    label = "" if point.text.startswith(f"{point.label} ") else point.label
    text = ": ".join(filter(None, (re.split(r": | [|–] ", title)[0], label, text)))
    if is_disputed(point, material.run):
        text += " (Sources disagree on this.)"
    marks = "".join(f"[{n}]" for n, one in enumerate(numbered, 1) if one.id in point.sources)
    return f"{text} {marks}".rstrip()


def _credits(platform: Platform, material: Material, sources: Sequence[Source]) -> str:
    entries = [_entry(platform, source) for source in sources]
    if len(entries) == 1:
        return f"Source: {entries[0]}" if material.subject.is_english else f"– {entries[0]}"
    heading = ["Sources:"] if material.subject.is_english else []
    return "\n".join([*heading, *(f"[{n}] {entry}" for n, entry in enumerate(entries, 1))])


def _entry(platform: Platform, source: Source) -> str:
    title, address = title_of(source), public_address(source)
    if platform is X:
        return address or shorten(title, _SHORT_TITLE)
    return f"{title} – {address}" if address else title


def _pointer(platform: Platform, material: Material, point: Point) -> str:
    """The subject and where to read about it, with no claim at all."""
    source = material.sources_of([point])[0]
    credit = _credits(platform, material, [source])
    if platform.length(credit) > platform.limit // 2:
        credit = shorten(title_of(source), _SHORT_TITLE)
    # No character counts for more than two, but a name.ext in the headline may count as a link.
    lengths = range(platform.limit // 2, 1, -10)
    texts = (f"{shorten(_headline(material), length)}\n\n{credit}" for length in lengths)
    return next(filter(platform.fits, texts), credit)
