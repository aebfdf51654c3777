"""A language model's second opinion on claims that the local checker is unsure of.

It sees only the claims and their quotes. It can settle a doubt about meaning and nothing else:
a claim with a wrong figure, a wrong name or a missing quote is never put to it.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from citewell.checks.entailment_check import NAME as ENTAILMENT
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sources import Source
from citewell.evidence.text import shorten
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.quotebook import as_data, claim_number
from citewell.loop.model.wording import without_new_addresses

NAME = "second opinion"

_SYSTEM = """You are a strict fact checker. Each claim has an id in square brackets, and is \
followed by its quotes. Judge it by those quotes alone, in whatever language they are, and never \
by what you know. Reply with JSON: one entry in opinions for each claim, with its claim_id, a \
reason of a few words, and the verdict:

- supported: the quotes state all of it, or plainly imply it. Other wording is fine.
- partial: they back only a part, or the claim is surer or broader than they are.
- unsupported: they do not say this.
- contradicted: they say otherwise."""

_JOB = "Give your verdict on every claim."
_INSTEAD = "Some doubtful claims got no second opinion."
_PROMPT_TOKENS = 6000
_REPLY_TOKENS = 3000
_OPINION_TOKENS = 50
_CONTROL_TOKENS = 120
# Each batch has one claim that is plainly right and one that is plainly wrong. A model that
# misjudges either would agree to anything, or to nothing.
_CONTROL_QUOTE = "The village library opens at nine on weekdays and stays shut on Sundays."
_CONTROLS = ("The village library is closed on Sundays.", "The village library sells bicycles.")


@dataclass(frozen=True)
class Opinion:
    claim_id: str
    reason: str
    verdict: Literal["supported", "partial", "unsupported", "contradicted"]


@dataclass(frozen=True)
class Opinions:
    opinions: list[Opinion]


def is_unsure(claim: Claim) -> bool:
    """Whether all that keeps the claim from `supported` is a doubt of the entailment model's."""
    open_checks = [check for check in claim.checks if check.outcome in ("failed", "not_run")]
    return bool(claim.quotes and open_checks) and all(map(_is_doubt, open_checks))


async def second_opinion(
    claims: Sequence[Claim], sources: Iterable[Source], asker: Asker
) -> list[Claim]:
    """The same claims in the same order. A model that fails costs a notice and changes nothing.

    Of `sources` it shows only the title and date beside a quote, which a claim may draw on.
    """
    origins = {source.id: _origin(source) for source in sources}
    places = [place for place, claim in enumerate(claims) if is_unsure(claim)]
    unsure = [claims[place] for place in places]
    task = Task(NAME, _SYSTEM, "", _JOB, Opinions, _PROMPT_TOKENS, _REPLY_TOKENS)
    most = max(1, min(_REPLY_TOKENS, asker.model.reply_tokens) // _OPINION_TOKENS - len(_CONTROLS))
    # Room is kept for the controls by sizing as if they were a part of the job.
    sized = replace(task, about="x " * _CONTROL_TOKENS)
    batches = asker.batches(sized, [_item(most, claim, origins) for claim in unsure], most)
    fallback = Fallback(asker.model.events)
    judged = await asyncio.gather(
        *(_judge(task, unsure[b], origins, asker, fallback) for b in batches)
    )
    settled = dict(zip(places, (claim for batch in judged for claim in batch), strict=True))
    return [settled.get(place, claim) for place, claim in enumerate(claims)]


def _is_doubt(check: Check) -> bool:
    # A failure in spite of a good score comes from a rule, such as that on a dropped "may".
    unsure = check.failure == "partial" and (check.score or 0.0) < 0.5
    return check.name == ENTAILMENT and (unsure or check.outcome == "not_run")


async def _judge(
    task: Task[Opinions],
    claims: list[Claim],
    origins: dict[str, str],
    asker: Asker,
    fallback: Fallback,
) -> list[Claim]:
    controls = [f"[C{n}] {text}\nQuote: {_CONTROL_QUOTE}" for n, text in enumerate(_CONTROLS, 1)]
    numbered = list(enumerate(claims, len(controls) + 1))
    items = [*controls, *(_item(number, claim, origins) for number, claim in numbered)]
    reply = await fallback.attempt(_INSTEAD, partial(asker.ask, task, items))
    if reply is None:
        return claims
    opinions = {claim_number(opinion.claim_id): opinion for opinion in reply.opinions}
    right, wrong = (opinions[n].verdict if n in opinions else None for n in "12")
    if right != "supported" or wrong not in ("unsupported", "contradicted"):
        fallback.give_up(_INSTEAD, f"{asker.model.name} misjudged a claim whose verdict is known.")
        return claims
    return [_settled(claim, opinions.get(str(n)), asker.model.name) for n, claim in numbered]


def _item(number: int, claim: Claim, origins: dict[str, str]) -> str:
    place = f"{claim.cell.row}, {claim.cell.column}: " if claim.cell else ""
    worked_out = f" (Code has checked the arithmetic: {claim.formula}.)" if claim.formula else ""
    quotes = [f"Quote{origins.get(q.source, '')}: {q.text}" for q in claim.quotes]
    lines = map(as_data, [place + claim.text + worked_out, *quotes])
    return f"[C{number}] " + "\n".join(lines)


def _origin(source: Source) -> str:
    details = (shorten(source.title, 100), (source.published_at or "")[:10])
    return f" (from {', '.join(filter(None, details))})"


def _settled(claim: Claim, opinion: Opinion | None, model: str) -> Claim:
    if opinion is None:
        return claim
    if opinion.verdict == "supported":
        check = Check(NAME, "passed", f"the quotes back the claim, in the opinion of {model}")
    else:
        why = shorten(without_new_addresses(opinion.reason, []), 160).rstrip(".")
        check = Check(
            NAME, "failed", f"{why or opinion.verdict}, in the opinion of {model}", opinion.verdict
        )
    # The local doubt stays on record, but no longer decides.
    checks = [
        replace(old, outcome="not_applicable", failure=None) if _is_doubt(old) else old
        for old in claim.checks
    ]
    return claim.with_checks([*checks, check])
