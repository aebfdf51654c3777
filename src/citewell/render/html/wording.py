"""The words in which the view alone speaks of a run and its sources."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import takewhile
from pathlib import PurePath

from citewell.evidence.claims import Claim
from citewell.evidence.report import Metrics, Report
from citewell.evidence.sources import Source
from citewell.evidence.text import shorten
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

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
# Scripts that tell a language, which a browser needs for the right glyphs and line breaks.
_SCRIPTS = {"ja": "[\u3040-\u30ff]", "ko": "[\uac00-\ud7af]", "zh": "[\u4e00-\u9fff]"}


def title(report: Report) -> str:
    """An audit is named after its file, whose folder is no concern of a reader."""
    if report.kind != "audit":
        return report.question
    path = PurePath(report.question)
    return f"Audit of {path.name if path.is_absolute() else report.question}"


def sentence(clause: str) -> str:
    """Leaves an address at its start, and a quotation at its end, as they are."""
    opening = clause[:1].upper() if re.match(r"[a-z]+ ", clause) else clause[:1]
    return opening + clause[1:] + ("" if re.search(r"[.?!。]”?$", clause) else ".")


def reasons(claim: Claim) -> list[str]:
    """Why it is not plainly supported, one check at a time."""
    found = [c.reason for c in claim.checks if c.reason and c.outcome in ("failed", "not_run")]
    if not found and claim.reason and claim.verdict != "supported":
        return [claim.reason]
    return list(dict.fromkeys(found))


def authors(names: str) -> str:
    return shorten(re.sub(r" ?<[^<>]*@[^<>]*>", "", names), 60)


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


def day(moment: str) -> str:
    """An ISO 8601 date, as precise as it was given."""
    try:
        known = date.fromisoformat(f"{moment}-01"[:10])
    except ValueError:
        return moment
    return (
        f"{known.day if len(moment) >= 10 else ''} {_MONTHS[known.month - 1]} {known.year}".strip()
    )


def last_read(report: Report) -> str:
    return day(max((source.retrieved_at or "" for source in report.sources), default=""))


def language(text: str) -> str | None:
    shares = ((name, len(re.findall(script, text))) for name, script in _SCRIPTS.items())
    return next((name for name, found in shares if found > len(text) / 10), None)


def places(sources: Sequence[Source]) -> dict[str, str]:
    """Each source's site, or its file's name, with its folder if they do not all share one. A
    report that is handed on need not tell where its author keeps things."""
    paths = {s.id: PurePath(s.uri).parts for s in sources if PurePath(s.uri).is_absolute()}
    levels = zip(*(path[:-1] for path in paths.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {
        s.id: "/".join(paths[s.id][shared:][-2:]) if s.id in paths else _site(s) for s in sources
    }


def _site(source: Source) -> str:
    host = re.match(r"https?://(?:[^/?#]*@)?(?:www\.)?([^/?#]+)", source.uri, re.IGNORECASE)
    return host[1] if host else source.uri
