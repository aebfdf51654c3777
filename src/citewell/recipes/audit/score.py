"""What the verdicts of an audit add up to."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, get_args

from citewell.evidence.claims import Claim, Verdict
from citewell.evidence.report import Report


def score(claims: Iterable[Claim]) -> dict[str, Any]:
    """`percent` is the share of all claims that are supported, so citing less cannot raise it."""
    counts = Counter(claim.verdict for claim in claims)
    total = counts.total()
    return {
        "percent": 100 * counts["supported"] // max(total, 1),
        "claims": total,
        **{verdict: counts[verdict] for verdict in get_args(Verdict)},
    }


def passes(report: Report, strict: bool = False) -> bool:
    """Whether an audit lets a build go on."""
    if not report.extras.get("bundle", {}).get("intact", True):
        return False
    verdicts = {claim.verdict for claim in report.claims()}
    return verdicts <= {"supported"} if strict else not verdicts & {"contradicted", "unsupported"}
