"""Checks that each figure of a claim is in the source, and belongs to the same thing there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from citewell.checks.agreement import agrees, comparable, excludes, shown
from citewell.checks.figures import Figure, find_figures
from citewell.checks.finding import Finding, failed, not_applicable, passed
from citewell.checks.grammar import keywords
from citewell.checks.mentions import Mention, figure_keys, implied_changes, mentions
from citewell.checks.names import find_names
from citewell.checks.selection import Excerpt, Statement
from citewell.checks.units import NO_UNIT, ORDINAL

NAME = "figures"
# A sentence with this share of the words around a figure speaks of the same thing, or surely does.
_RELATED = 0.5
_SAME = 0.8


@dataclass(frozen=True)
class Stated:
    """A figure in a source. `shared` are the words that it and the claim's are both `about`."""

    figure: Figure
    excerpt: Excerpt
    about: frozenset[str]
    shared: frozenset[str]
    fit: float


def check_figures(statement: Statement) -> Finding:
    claimed = [mention for mention in mentions(statement.text) if not mention.figure.incidental]
    findings = [_check(mention, statement) for mention in claimed]
    if not findings:
        return not_applicable(NAME)
    for failure in ("contradicted", "partial"):
        # A wrong amount makes its year look wrong too, but it is the amount that needs mending.
        wrong = [i for i, finding in enumerate(findings) if finding.check.failure == failure]
        if wrong:
            return findings[min(wrong, key=lambda i: claimed[i].figure.kind != "amount")]
    return passed(NAME, *(excerpt for finding in findings for excerpt in finding.excerpts))


def in_source_spelling(statement: Statement) -> str:
    """The statement with each amount as the source writes it: models cannot round or convert."""
    text, limit = statement.text, len(statement.text)
    for mention in reversed(mentions(statement.text)):
        figure = mention.figure
        backing = [s for s in _stated(mention, statement) if agrees(figure, s.figure)]
        backing = [s for s in backing if s.excerpt in statement.chosen]
        if backing and figure.kind in ("amount", "time", "quarter") and not figure.incidental:
            theirs = backing[0].figure
            start = figure.start - len(figure.qualifiers.wording)
            if figure.end <= limit and theirs.kind == figure.kind:
                text = text[:start] + theirs.qualifiers.wording + theirs.text + text[figure.end :]
                limit = start
    return text


def _check(claimed: Mention, statement: Statement) -> Finding:
    figure = claimed.figure
    stated = _stated(claimed, statement)
    backing = next((s for s in stated if _backs(s, figure, statement)), None)
    rivals = [s for s in stated if s.fit >= _RELATED and _is_rival(s, figure, statement)]
    if backing:
        rivals = [rival for rival in rivals if _outranks(rival, backing, claimed, statement)]
    if not rivals:
        if backing:
            return passed(NAME, backing.excerpt)
        if _dates_the_source(figure, statement):
            return passed(NAME)
        return failed(NAME, "partial", f"the source does not give {shown(figure)}")
    rival = max(rivals, key=lambda stated: (stated.fit, stated.figure.value == figure.value))
    theirs, ours = _contrast(rival.figure, figure)
    reason = f"the source says {theirs}, the claim {ours}"
    if backing:
        reason += " (which the source gives for something else)"
    sure = _could_refute(rival, claimed, statement) and (
        _shares_enough(rival, is_backed=backing is not None)
        or (not backing and _is_the_only_one(rival, rivals, claimed))
    )
    return failed(NAME, "contradicted" if sure else "partial", reason, rival.excerpt)


def _stated(claimed: Mention, statement: Statement) -> list[Stated]:
    """The figures in the sentences that bear on the claim, those about the same thing first."""
    whole = statement.share(claimed.about)
    found = []
    for excerpt in statement.candidates:
        for mention, place in _mentions_for(excerpt):
            shared = claimed.about & (mention.about | excerpt.implied)
            fit = statement.share(shared) / whole if whole else 0.0
            found.append(Stated(mention.figure, place, mention.about, shared, fit))
    return sorted(found, key=lambda stated: -stated.fit)


def _mentions_for(excerpt: Excerpt) -> Iterator[tuple[Mention, Excerpt]]:
    """A sentence's figures and where they stand. A version or date may be in a heading over it."""
    own = mentions(excerpt.text)
    for mention in (*own, *implied_changes(excerpt.text)):
        yield mention, excerpt
    for heading in excerpt.line.headings:
        for figure in find_figures(heading.text):
            if figure.kind != "amount" and not any(comparable(figure, m.figure) for m in own):
                yield Mention(figure, excerpt.line.keys), replace(excerpt, line=heading)


def _backs(stated: Stated, figure: Figure, statement: Statement) -> bool:
    if agrees(figure, stated.figure):
        return True
    # News gives "on 3 March" and leaves the year to the date of the page.
    if figure.kind == stated.figure.kind == "date" and stated.figure.readings[0][0] is None:
        year, month, day = figure.readings[0]
        in_year = replace(figure, readings=((year, None, None),))
        on_day = replace(figure, readings=((None, month, day),))
        return (
            bool(month) and agrees(on_day, stated.figure) and _dates_the_source(in_year, statement)
        )
    return False


def _dates_the_source(figure: Figure, statement: Statement) -> bool:
    """Whether the figure is in a source's title or date, or is a year that a source has."""
    for reading, page in zip(statement.readings, statement.pages, strict=True):
        about = f"{page.title}; {reading.source.published_at or ''}"
        if any(agrees(figure, other) for other in find_figures(about)):
            return True
        is_year = figure.kind == "date" and figure.readings[0][1:] == (None, None)
        if is_year and str(figure.readings[0][0]) in page.lines_with:
            return True
    return False


def _is_rival(stated: Stated, figure: Figure, statement: Statement) -> bool:
    if not comparable(figure, stated.figure) or _backs(stated, figure, statement):
        return False
    ours, theirs = figure.qualifiers.counted, stated.figure.qualifiers.counted
    counts_other_things = figure.unit in (NO_UNIT, ORDINAL) and ours and not ours & theirs
    return not (counts_other_things and (theirs or stated.excerpt.line.kind == "prose"))


def _outranks(rival: Stated, backing: Stated, claimed: Mention, statement: Statement) -> bool:
    """Whether the claim's words fit the rival in every way that they fit the backing, and more."""
    # A "second" somewhere backs a 2, but cannot be set against a 1.
    ours = backing.figure if comparable(backing.figure, rival.figure) else claimed.figure
    if not excludes(ours, rival.figure):
        return False
    # Words that the source never uses, such as "the figure for", say nothing either way.
    known = statement.share(claimed.about & statement.covered_by(statement.candidates))
    return backing.shared < rival.shared and statement.share(rival.shared) >= _SAME * known


def _could_refute(rival: Stated, claimed: Mention, statement: Statement) -> bool:
    """Names and other figures tell one thing from another, so the source must have them all."""
    telling = [keywords(name.text) for name in find_names(statement.text, openers=True)]
    telling += [figure_keys(f) for f in statement.figures if f.kind in ("date", "label")]
    needed = claimed.about & frozenset().union(*telling)
    also_claimed = any(agrees(figure, rival.figure) for figure in statement.figures)
    fits = rival.fit >= _SAME and needed <= rival.shared and rival.excerpt.line.kind != "heading"
    return fits and not also_claimed and excludes(claimed.figure, rival.figure)


def _shares_enough(rival: Stated, is_backed: bool) -> bool:
    """A long sentence may speak of several things, which matters more if the figure is near too."""
    longest = len(rival.shared) * (1.5 if is_backed else 3) + 1
    is_short = rival.excerpt.line.kind == "row" or len(rival.about) <= longest
    return is_short and len(rival.shared) > 1


def _is_the_only_one(rival: Stated, rivals: list[Stated], claimed: Mention) -> bool:
    """A terse claim has few words to share, but the source may have one figure that it can mean.

    Both say "… slower", or the source says as little: "Revenue in Asia" is not "revenue".
    """
    alone = all(other.figure.value == rival.figure.value for other in rivals)
    alike = claimed.figure.qualifiers.counted & rival.figure.qualifiers.counted
    narrowed = rival.about - rival.shared - rival.excerpt.implied
    return alone and claimed.about == rival.shared and bool(alike or not narrowed)


def _contrast(stated: Figure, claimed: Figure) -> tuple[str, str]:
    if stated.value != claimed.value or stated.qualifiers.role == "":
        return shown(stated), shown(claimed)
    theirs, ours = (
        f"{('', 'up ', 'down ')[f.qualifiers.trend]}{f.qualifiers.role} {shown(f)}".strip()
        for f in (stated, claimed)
    )
    return theirs, ours
