"""A run's supported claims as points that can each be told alone."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from citewell.checks.checker import Checker, resolve
from citewell.checks.grammar import opening_pronoun
from citewell.errors import InputError
from citewell.evidence.claims import Check, Claim
from citewell.evidence.report import (
    AUDIT_KINDS,
    CONCLUSION,
    FINDINGS,
    FINISHED,
    SUMMARY,
    Report,
    Section,
)
from citewell.evidence.sources import Quote, Reading, Source
from citewell.evidence.text import capitalised
from citewell.evidence.words import terms
from citewell.recipes.retelling.framing import HEADING_WORDS, USUAL_SECTIONS, is_safe_heading
from citewell.recipes.retelling.public import is_sentence, plain, title_of

_CONNECTIVE = re.compile(
    r"(?:However|But|Also|Indeed|Moreover|Furthermore|Additionally|In addition|Meanwhile|And),? "
)
_LEANS_BACK = re.compile(
    r"(?:This(?! (?:document|paper|report|proposal|study|year|[A-Z]))|That|These|Those|Such|Both|"
    r"Otherwise|Instead|Thus|Therefore|Similarly|Likewise|As a result|For example|"
    r"If (?:it|so|not|they)|The (?:former|latter))\b"
)
_CODE = re.compile(r"[{}]|==|->|>>>|\w\(\w*[,=]")
_NO_TOPICS = ("abstract", "introduction", "overview", "summary", "findings", "conclusion")
_SAME_WORDING = 0.85

ANSWER, FINDING, DETAIL, CLOSING = range(4)
_RANKS = {SUMMARY: ANSWER, FINDINGS: FINDING, CONCLUSION: CLOSING}


class NothingToTellError(InputError):
    """The run has no supported claim: a negative result, and no mistake of the user's."""

    exit_status = 1


@dataclass(frozen=True)
class Point:
    """`text` is fit to publish. `title` and `label` say what it is about, where it does not.

    The lower its `rank`, the sooner it is chosen. `is_quoted`: these are a source's own words.
    """

    text: str
    claims: tuple[Claim, ...]
    title: str = ""
    label: str = ""
    topic: str = ""
    rank: int = ANSWER
    is_quoted: bool = False

    @property
    def labelled(self) -> str:
        return ": ".join(filter(None, (self.title, self.label, self.text)))

    @property
    def is_cell(self) -> bool:
        """Then its `label` is its row, and its `topic` its column."""
        return self.claims[0].cell is not None

    @property
    def quotes(self) -> list[Quote]:
        return [quote for claim in self.claims for quote in claim.quotes]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(quote.source for quote in self.quotes))

    def then(self, other: "Point") -> "Point":
        """With a sentence that cannot be told without this one."""
        text, claims = f"{self.text} {other.text}", (*self.claims, *other.claims)
        return replace(self, text=text, claims=claims, is_quoted=False)


def require_evidence(run: Report, made: str) -> None:
    """`made` is "podcast" or "post"."""
    if run.kind in ("podcast", "post"):
        raise InputError(f"Run {run.id} is a {run.kind}. Give the run behind it: {run.parent}.")
    if run.status not in FINISHED:
        state = run.status.replace("_", " ")
        raise InputError(f"Run {run.id} is {state}, and a {made} needs a finished run.")
    if not any(map(_is_supported, run.claims())):
        why = "found no evidence" if run.status == "no_evidence" else "has no supported claim"
        raise NothingToTellError(f"Run {run.id} {why}, so it can yield no podcast or post.")


def points_of(run: Report, reading: Callable[[Source], Reading]) -> tuple[list[Point], list[Claim]]:
    """In the run's order, and the claims that no longer hold against the stored text. Blocking."""
    points: list[Point] = []
    failed: list[Claim] = []
    for section in run.sections:
        checked = [_checked_again(c, before, run, reading) for c, before in _in_context(section)]
        pairs = zip(section.claims, checked, strict=True)
        failed += [new for old, new in pairs if _is_supported(old) and not _is_supported(new)]
        points += _section_points(replace(section, claims=tuple(checked)), run, reading)
    # A finding that is labelled with a heading belongs with the rest of what stands under it.
    topics = {point.topic for point in points}
    points = [replace(p, topic=p.label) if p.label in topics and not p.topic else p for p in points]
    return distinct([point for point in points if _reads_well(point)] or points), failed


def leans_back(text: str) -> bool:
    """Whether it would mean something else after another sentence."""
    return bool(opening_pronoun(text) or _LEANS_BACK.match(text))


def distinct(points: Iterable[Point]) -> list[Point]:
    """Without those that an earlier one already says."""
    kept: list[tuple[Point, set[str]]] = []
    for point in points:
        ours = set(terms(point.text if point.is_quoted and not point.topic else point.labelled))
        if not any(_repeats(ours, theirs) for _, theirs in kept):
            kept.append((point, set(terms(point.labelled))))
    return [point for point, _ in kept]


def best_first(points: Sequence[Point]) -> list[Point]:
    """Within a rank, topics take turns. A column's cells stay together, so that they compare."""
    topics = [point.topic for point in points]

    def order(place: int) -> tuple[int, int, int]:
        point = points[place]
        if point.is_cell:
            return point.rank, 0, topics.index(point.topic)
        return point.rank, topics[:place].count(point.topic), place

    return [points[place] for place in sorted(range(len(points)), key=order)]


def is_disputed(point: Point, run: Report) -> bool:
    disputed = [quote for conflict in run.conflicts for quote in conflict.quotes]
    return any(ours.overlaps(other) for ours in point.quotes for other in disputed)


def _is_supported(claim: Claim) -> bool:
    return claim.verdict == "supported" and bool(claim.quotes)


def _repeats(ours: set[str], theirs: set[str]) -> bool:
    has_new_figure = any(term[0].isdigit() for term in ours - theirs)
    return len(ours & theirs) >= _SAME_WORDING * len(ours) and not has_new_figure


def _in_context(section: Section) -> Iterator[tuple[Claim, str]]:
    for place, claim in enumerate(section.claims):
        yield claim, " ".join(c.text for c in section.claims[max(0, place - 3) : place])


def _quoted_label(claim: Claim, run: Report) -> str | None:
    """What stands before a source's own words. None if the claim is not those."""
    if run.kind in AUDIT_KINDS or not claim.text.endswith(claim.quotes[0].text):
        return None
    label = claim.text.removesuffix(claim.quotes[0].text)
    return label.removesuffix(": ") if not label or label.endswith(": ") else None


def _checked_again(
    claim: Claim, context: str, run: Report, reading: Callable[[Source], Reading]
) -> Claim:
    """Its words are unchanged, so the entailment model's verdict stands. The rest is run again."""
    if not _is_supported(claim):
        return claim
    if _quoted_label(claim, run) is not None:
        if all(
            reading(run.source(q.source)).quote(q.start, q.end).text == q.text for q in claim.quotes
        ):
            return claim
        fault = Check("quotation", "failed", "the source has other words there", "unsupported")
        return claim.with_checks([fault])
    text = f"{claim.cell.row}: {claim.text}" if claim.cell else claim.text
    readings = _readings(claim, run, reading)
    again = Checker(None).check(
        text, readings, context=context, quotes=claim.quotes, formula=claim.formula
    )
    faults = [check for check in again.checks if check.outcome == "failed"]
    return claim.with_checks(faults) if faults else claim


def _readings(claim: Claim, run: Report, reading: Callable[[Source], Reading]) -> list[Reading]:
    cited = map(run.source, claim.sources)
    return [reading(source) for source in cited if source.snapshot_id]


def _section_points(
    section: Section, run: Report, reading: Callable[[Source], Reading]
) -> list[Point]:
    points: list[Point] = []
    follows_point = False
    for claim, context in _in_context(section):
        point = _point(claim, section.title, run, reading) if _is_supported(claim) else None
        if point and leans_back(point.text) and point.labelled == point.text:
            if follows_point and not point.is_quoted and points[-1].claims[-1].block == claim.block:
                point = points.pop().then(point)
            else:
                point = _with_subject(point, context, run, reading)
        points += [point] if point else []
        follows_point = point is not None
    return points


def _point(claim: Claim, section: str, run: Report, reading: Callable[[Source], Reading]) -> Point:
    label = _quoted_label(claim, run)
    text = plain(claim.text if label is None else claim.quotes[0].text, run.sources)
    if label is None and (connective := _CONNECTIVE.match(text)):
        text = capitalised(text[connective.end() :])
    point = Point(text, (claim,), rank=_RANKS.get(section, DETAIL), is_quoted=label is not None)
    if claim.cell:
        return replace(point, label=plain(claim.cell.row, run.sources), topic=claim.cell.column)
    source, label = run.source(claim.quotes[0].source), label or ""
    if f"{label}: ".startswith(f"{source.title}: "):
        point, label = replace(point, title=title_of(source)), label[len(source.title) + 2 :]
    topic = _topic(claim, section, run, _readings(claim, run, reading))
    return replace(point, label=plain(label, run.sources), topic=topic)


def _topic(claim: Claim, section: str, run: Report, readings: list[Reading]) -> str:
    """The heading over it, unless that says nothing, or says something that nobody checked."""
    heading = plain(claim.heading or ("" if section in USUAL_SECTIONS else section), run.sources)
    if section == CONCLUSION or heading.lower() in _NO_TOPICS:
        return ""
    is_ours = run.kind == "brief" and not claim.heading
    is_sources_own = any(f"# {heading}\n" in reading.snapshot.text for reading in readings)
    if is_ours or (is_sources_own and len(heading.split()) <= HEADING_WORDS):
        return heading
    return (
        heading if is_safe_heading(heading, [claim.text, *(q.text for q in claim.quotes)]) else ""
    )


def _with_subject(
    point: Point, context: str, run: Report, reading: Callable[[Source], Reading]
) -> Point | None:
    """With its "it" as the checker took it, or None if nothing can say what that is."""
    [claim] = point.claims
    if point.is_quoted:
        return point if point.rank == ANSWER else None
    meant = resolve(point.text, context, _readings(claim, run, reading), claim.quotes).text
    if meant == point.text:
        return None
    return replace(point, text=plain(capitalised(meant), run.sources))


def _reads_well(point: Point) -> bool:
    """Not so code, or a stray title."""
    is_field = bool(point.is_cell or re.search(r"\d|: ", point.text))
    return not _CODE.search(point.text) and (
        is_sentence(point.text) or is_field or not point.is_quoted
    )
