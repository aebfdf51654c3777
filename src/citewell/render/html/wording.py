"""The words in which the view alone speaks of a run and its sources."""

import re

from citewell.evidence.claims import Claim
from citewell.evidence.report import Metrics, Report
from citewell.render.wording import count

KINDS = {
    "research": "Research report",
    "audit": "Citation audit",
    "recheck": "Recheck",
    "brief": "Competitor brief",
    "chat": "Answer",
    "podcast": "Podcast",
    "post": "Post",
}
CHECKS = {
    "source": "Source",
    "quotation": "Quoted words",
    "entailment": "Meaning",
    "names": "Names",
    "figures": "Figures",
    "formula": "Arithmetic",
}
# The tone, shape and word of a check that applies.
OUTCOMES = {
    "passed": ("good", "tick", "Passed."),
    "failed": ("bad", "cross", "Failed."),
    "not_run": ("plain", "query", "Not run."),
}
# Where that word alone would not tell a reader what was checked.
PLAINLY = {("source", "passed"): "Checked against its stored copy."}

# Scripts that tell a language, which a browser needs for the right glyphs and line breaks.
_SCRIPTS = {"ja": "[\u3040-\u30ff]", "ko": "[\uac00-\ud7af]", "zh": "[\u4e00-\u9fff]"}


def title(report: Report) -> str:
    return f"Audit of {report.question}" if report.kind == "audit" else report.question


def sentence(clause: str) -> str:
    """Leaves an address at its start, and a quotation at its end, as they are."""
    opening = clause[:1].upper() if re.match(r"[a-z]+ ", clause) else clause[:1]
    return opening + clause[1:] + ("" if re.search(r"[.?!。]”?$", clause) else ".")


def reasons(claim: Claim) -> list[str]:
    """Why it is not plainly supported, one check at a time."""
    failed, not_run = (
        [check.reason for check in claim.checks if check.reason and check.outcome == outcome]
        for outcome in ("failed", "not_run")
    )
    # Beside a failure, a check that was not run is no reason. The list of checks names it.
    found = failed or not_run
    if not found and claim.reason and claim.verdict != "supported":
        return [claim.reason]
    return list(dict.fromkeys(found))


def cost(usd: float | None) -> str:
    if usd is None:
        return "Cost unknown"
    if usd == 0:
        return "No cost"
    return f"Cost ${usd:,.2f}" if usd >= 0.1 else f"Cost ${max(usd, 0.0001):.4f}"


def effort(metrics: Metrics) -> list[str]:
    counts = ((metrics.sources, "source", ""), (metrics.searches, "search", "searches"))
    facts = [count(*one) for one in counts if one[0]]
    if metrics.seconds >= 90:
        facts.append(f"{metrics.seconds / 60:.0f} min")
    elif metrics.seconds >= 0.05:
        facts.append(f"{metrics.seconds:.1f} s")
    return facts


def language(text: str) -> str | None:
    shares = ((name, len(re.findall(script, text))) for name, script in _SCRIPTS.items())
    return next((name for name, found in shares if found > len(text) / 10), None)
