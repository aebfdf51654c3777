"""Checks that the chosen sentences entail each part of a claim."""

from dataclasses import dataclass, replace

from citewell.checks.clauses import added_cause
from citewell.checks.distortion import distortion
from citewell.checks.figure_check import in_source_spelling
from citewell.checks.finding import Finding, failed
from citewell.checks.grammar import parts_of
from citewell.checks.ownership import other_owner
from citewell.checks.premise import premise
from citewell.checks.selection import Excerpt, Statement
from citewell.checks.substitution import substitution
from citewell.checks.weights import FITTED, Signs
from citewell.evidence.claims import Check, Failure
from citewell.evidence.text import shorten
from citewell.inference.entailment import Entailment, Judgement

NAME = "entailment"
# How much of a statement one sentence must hold: to be read alone, to be close, to contradict it.
_READ_ALONE = 0.55
_CLOSE = 0.8
_SAME_MATTER = 0.7
_SURE = 0.9
_CERTAIN = 0.99
_EVEN = 0.5
_TERSE = 6


@dataclass(frozen=True)
class Judged:
    """What the model made of one part of a claim, and from which sentences."""

    part: Statement
    judgement: Judgement
    excerpts: tuple[Excerpt, ...]

    @property
    def is_denied(self) -> bool:
        """Models call unrelated statements contradictory, so the words must be shared as well."""
        return self.judgement.contradiction >= _CERTAIN and self.part.closeness >= _SAME_MATTER


def check_entailment(statement: Statement, model: Entailment, derived: bool = False) -> Finding:
    """No source states a `derived` figure, so the words around it need only fit the source."""
    parts = judge_parts(statement, model)
    signs = signs_of(statement, parts)
    score = FITTED.score(signs)
    excerpts = tuple(excerpt for judged in parts for excerpt in judged.excerpts)
    nearest = [excerpt for judged in parts for excerpt in judged.excerpts[:2]]
    fits = derived and signs.contradiction < _EVEN and signs.phrase > 0 and signs.coverage >= _EVEN
    if denied := next((judged for judged in parts if judged.is_denied), None):
        reason = f"the source says otherwise: “{shorten(denied.excerpts[0].text, 200)}”"
        finding = failed(NAME, "contradicted", reason, denied.excerpts[0])
    elif bent := distortion_in(parts):
        finding, score = failed(NAME, "partial", bent, *nearest), min(score, 0.49)
    elif score < _EVEN and not fits:
        finding = failed(NAME, *_shortfall(statement, parts, signs), *nearest)
    else:
        finding = Finding(Check(NAME, "passed", "the quotes back the claim"), excerpts)
    return replace(finding, check=replace(finding.check, score=round(score, 3)))


def judge_parts(statement: Statement, model: Entailment) -> list[Judged]:
    texts = parts_of(statement.text)
    if len(texts) == 1:
        return [_judge(statement, model)]
    return [_judge(Statement(text, statement.readings, statement.quotes), model) for text in texts]


def signs_of(statement: Statement, parts: list[Judged]) -> Signs:
    close = [judged.judgement.entailment for judged in parts if judged.part.closeness >= _CLOSE]
    return Signs(
        entailment=min(judged.judgement.entailment for judged in parts),
        contradiction=max(judged.judgement.contradiction for judged in parts),
        entailment_when_close=min(close, default=1.0),
        phrase=statement.weakest_phrase[0],
        coverage=statement.share(statement.covered_by(statement.chosen)),
        rare_missing=len(statement.rare_words_missing),
        is_terse=len(statement.weights) <= _TERSE,
    )


def distortion_in(parts: list[Judged]) -> str | None:
    reasons = [distortion(judged.part) for judged in parts]
    reasons += [other_owner(judged.part) or added_cause(judged.part) for judged in parts]
    reasons += [substitution(j.part, j.judgement.entailment >= _EVEN) for j in parts]
    return next(filter(None, reasons), None)


def _judge(part: Statement, model: Entailment) -> Judged:
    """Reads the likeliest sentences first, which is quicker and sharper, and then all."""
    if not part.chosen:
        return Judged(part, Judgement(0.0, 0.0), ())
    hypothesis = in_source_spelling(part)

    def read(excerpts: list[Excerpt]) -> Judged:
        return Judged(part, model.judge(premise(part, excerpts), hypothesis), tuple(excerpts))

    first = [excerpt for excerpt in part.chosen if excerpt.pointed]
    if not first and part.closeness >= _READ_ALONE:
        first = part.chosen[:1]
    tries = [read(first)] if first else []
    if not tries or tries[0].judgement.entailment < _SURE:
        tries.append(read(part.chosen))
    if not first and tries[0].judgement.contradiction >= _EVEN:
        # Among several sentences, one about something else can look like a contradiction.
        tries.append(read(part.chosen[:2]))
    best = max(tries, key=lambda judged: judged.judgement.entailment)
    against = min(judged.judgement.contradiction for judged in tries)
    shown = best.excerpts if best.judgement.entailment >= _EVEN else tuple(part.chosen)
    return Judged(part, Judgement(best.judgement.entailment, against), shown)


def _shortfall(statement: Statement, parts: list[Judged], signs: Signs) -> tuple[Failure, str]:
    backed = [judged for judged in parts if judged.judgement.entailment >= _EVEN]
    if not backed and FITTED.finds_unrelated(signs):
        return "unsupported", "nothing in the source bears on the claim"
    if 0 < len(backed) < len(parts):
        worst = min(parts, key=lambda judged: judged.judgement.entailment)
        return "partial", f"the source does not back the part “{worst.part.text.rstrip('.')}”"
    if signs.contradiction >= _EVEN and signs.coverage >= _EVEN:
        return "partial", "the source seems to say otherwise"
    if signs.phrase < _EVEN:
        return "partial", f"no support was found for “{statement.weakest_phrase[1]}”"
    if signs.rare_missing:
        return "partial", f"no support was found for “{statement.rare_words_missing[0]}”"
    return "partial", "the source has most of the claim's words, but does not clearly say this"
