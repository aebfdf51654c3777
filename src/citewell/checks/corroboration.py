"""Looks for other, independent sources that say what a claim says."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from citewell.checks.distortion import distortion
from citewell.checks.figure_check import check_figures
from citewell.checks.grammar import is_negated, keywords
from citewell.checks.names import find_names
from citewell.checks.selection import Statement
from citewell.checks.subjects import excerpts_of, same_subject
from citewell.evidence.claims import Claim
from citewell.evidence.sources import Quote, Reading, is_address
from citewell.evidence.words import words

_MOST_SOURCES = 4
# With no model to read it, a quote must hold nearly all of the claim's words.
_SAME_WORDS = 0.75
# Texts that share this many of their runs of words are copies of each other.
_COPIED = 0.7
# As in bbc.co.uk, where the site has three labels.
_SECOND_LEVELS = "co com org net ac gov edu".split()


def corroborate(
    claim: Claim, candidates: Sequence[Quote], readings: Mapping[str, Reading]
) -> Claim:
    """The claim with a quote from each further source that backs it, and their number."""
    if claim.verdict != "supported" or not claim.quotes:
        return claim
    added: list[Quote] = []
    wanted = keywords(claim.text)
    for candidate in sorted(candidates, key=lambda quote: -len(wanted & keywords(quote.text))):
        if (
            len(wanted & keywords(candidate.text)) < len(wanted) / 2
            or len(added) + 1 == _MOST_SOURCES
        ):
            break
        independent = candidate.source in readings and all(
            _are_independent(candidate, quote, readings) for quote in (*claim.quotes, *added)
        )
        if independent and _states(candidate, claim, readings):
            added.append(candidate)
    return replace(
        claim,
        quotes=(*claim.quotes, *added),
        cites=tuple(dict.fromkeys([*claim.cites, *(quote.source for quote in added)])),
        independent_sources=max(1, _own_sources(claim, readings)) + len(added),
    )


def _own_sources(claim: Claim, readings: Mapping[str, Reading]) -> int:
    """Two sources that each back half of a claim are not two that agree."""
    counted: list[Quote] = []
    for quote in claim.quotes:
        if all(_are_independent(quote, other, readings) for other in counted):
            counted += [quote] if _states(quote, claim, readings) else []
    return len(counted)


def _states(quote: Quote, claim: Claim, readings: Mapping[str, Reading]) -> bool:
    reading = readings[quote.source]
    statement = Statement(claim.text, [reading], [quote])
    best = next((excerpt for excerpt in statement.candidates if excerpt.pointed), None)
    if best is None or best.denial or is_negated(best.text) != is_negated(claim.text):
        return False
    has = statement.covered_by([best])
    lacking = statement.weights.keys() - has
    figures = check_figures(statement)
    if figures.check.failure or any(excerpt is not best for excerpt in figures.excerpts):
        return False
    if any(lacking & keywords(name.text) for name in find_names(claim.text)):
        return False
    # With no figure to pin it, one other word ("approved", "rejected") can turn a statement round.
    needed = _SAME_WORDS if figures.excerpts else 0.999
    originals = [e for own in claim.quotes for e in excerpts_of(own, readings[own.source])]
    return (
        statement.share(has) >= needed
        and not distortion(statement)
        and (quote in claim.quotes or any(same_subject(best, other) for other in originals))
    )


def _are_independent(first: Quote, second: Quote, readings: Mapping[str, Reading]) -> bool:
    ours, theirs = readings[first.source], readings[second.source]
    return not (
        _origin(ours.source.uri) == _origin(theirs.source.uri)
        or _is_copy(first.text, second.text)
        or _is_copy(ours.snapshot.text[:4000], theirs.snapshot.text[:4000])
    )


def _origin(uri: str) -> str:
    """A page's site, with its subdomains. Each file is an origin of its own."""
    parts = urlsplit(uri) if is_address(uri) else None
    if parts is None or not parts.hostname:
        return uri
    labels = parts.hostname.split(".")
    if len(labels) == 1 or labels[-1].isdigit():
        return parts.netloc
    under_country = len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
    return ".".join(labels[-3 if under_country else -2 :])


def _is_copy(first: str, second: str) -> bool:
    ours, theirs = _runs(first), _runs(second)
    return len(ours & theirs) >= _COPIED * min(len(ours), len(theirs))


def _runs(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return {tuple(found[start : start + 4]) for start in range(max(1, len(found) - 3))}
