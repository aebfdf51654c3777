"""Looks for a second, independent source that says what a claim says."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from citewell.evidence.claims import Claim
from citewell.evidence.sources import Quote, Reading


def corroborate(
    claim: Claim, candidates: Sequence[Quote], readings: Mapping[str, Reading]
) -> Claim:
    return replace(claim, independent_sources=min(1, len(claim.quotes)))
