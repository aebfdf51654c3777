"""Checks a claim against the sources that it cites."""

from collections.abc import Sequence

from citewell.checks.novelty import new_figures_and_names
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sentences import sentences
from citewell.evidence.sources import Quote, Reading
from citewell.evidence.words import terms
from citewell.inference.entailment import Entailment


class Checker:
    """Blocking, and safe to share between threads."""

    def __init__(self, entailment: Entailment | None) -> None:
        self._entailment = entailment

    def check(
        self,
        text: str,
        readings: Sequence[Reading],
        *,
        context: str = "",
        quotes: Sequence[Quote] = (),
        formula: str | None = None,
    ) -> Claim:
        cites = tuple(dict.fromkeys(reading.source.id for reading in readings))
        claim = Claim(text=text, cites=cites, formula=formula)
        if not readings:
            return claim.with_checks([Check("source", "not_run", "no cited source could be read")])
        texts = {reading.source.id: reading.snapshot.text for reading in readings}
        if any(texts.get(q.source, "")[q.start : q.end] != q.text for q in quotes):
            reason = "a quote is not in the source"
            return claim.with_checks([Check("source", "failed", reason, "unsupported")])
        wanted = set(terms(text))
        found = (
            list(quotes)
            or sorted(
                (r.quote(s.start, s.end) for r in readings for s in sentences(r.snapshot.text)),
                key=lambda quote: -len(wanted.intersection(terms(quote.text))),
            )[:2]
        )
        passage = " ".join(quote.text for quote in found)
        checks = [Check("source", "passed")]
        if not formula and (lacking := new_figures_and_names(text, [passage])):
            checks.append(Check("figures", "failed", f"the source lacks {lacking[0]}", "partial"))
        if any(quote.text == text for quote in found):
            checks.append(Check("entailment", "passed", "the source says this word for word"))
        elif self._entailment is None:
            checks.append(Check("entailment", "not_run", "no entailment model is loaded"))
        elif self._entailment.judge(passage, text).entailment > 0.5:
            checks.append(Check("entailment", "passed"))
        else:
            checks.append(Check("entailment", "failed", "the source does not say so", "partial"))
        return Claim(text=text, cites=cites, quotes=tuple(found), formula=formula).with_checks(
            checks
        )
