"""Checks a claim against the sources that it cites. `docs/checker.md` describes each check."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citewell.checks.comparatives import compares
from citewell.checks.comparison import check_comparison
from citewell.checks.entailment_check import NAME as ENTAILMENT
from citewell.checks.entailment_check import check_entailment
from citewell.checks.figure_check import check_figures
from citewell.checks.finding import Finding, not_applicable
from citewell.checks.formula_check import check_formula
from citewell.checks.grammar import keywords, resolutions, without_link
from citewell.checks.language import language_of
from citewell.checks.name_check import check_names
from citewell.checks.premise import quotes_of
from citewell.checks.quotation_check import check_quotations
from citewell.checks.selection import Excerpt, Statement
from citewell.evidence.claims import Check, Claim
from citewell.evidence.sources import Quote, Reading
from citewell.evidence.text import normalise
from citewell.inference.entailment import Entailment

# A longer claim would crowd the source out of the model's window.
MAX_CLAIM = 1200

_TYPOGRAPHY = str.maketrans("“”‘’–—", "\"\"''--", "`*")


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
        """The claim with its quotes, checks and verdict.

        `readings` are the cited sources that were really read, and `context` is the text just
        before the claim. `quotes` are where its writer says the support is, and `formula` is how
        the writer worked out a figure from them.
        """
        cites = tuple(dict.fromkeys(reading.source.id for reading in readings))
        claim = Claim(text=text, cites=cites, formula=formula)
        wording = " ".join(normalise(text).split())
        if refusal := _refusal(wording, readings, quotes):
            return claim.with_checks([refusal])
        statement = resolve(without_link(wording), context, readings, quotes)
        if not formula and (same := _verbatim(wording, statement)):
            findings = _word_for_word(same)
        elif not formula and (compared := _settled_by_figures(statement)):
            findings = [compared]
        else:
            findings = self._examine(statement, formula)
        excerpts = _to_quote(findings) or statement.chosen[:1]
        checks = [_source_check(excerpts), *(finding.check for finding in findings)]
        return replace(claim, quotes=quotes_of(excerpts)).with_checks(checks)

    def _examine(self, statement: Statement, formula: str | None) -> list[Finding]:
        findings = []
        # "A ticket costs £27.75" is no sum, if the source has another price for a ticket.
        if formula and check_figures(statement).check.failure != "contradicted":
            finding, rest = check_formula(formula, statement)
            findings.append(finding)
            statement = Statement(rest, statement.readings, statement.quotes)
        ours, theirs = language_of(statement.text), _source_language(statement)
        # Names and quoted words change in translation, and German gives every noun a capital.
        translated = None not in (ours, theirs) and ours != theirs
        has_names = not translated and ours != "de"
        is_english = (ours or theirs or "en") == "en"
        return [
            *findings,
            not_applicable("quotation") if translated else check_quotations(statement),
            check_figures(statement),
            check_names(statement, is_english) if has_names else not_applicable("names"),
            self._entail(statement, [ours, theirs], derived=bool(formula)),
        ]

    def _entail(self, statement: Statement, languages: list[str | None], derived: bool) -> Finding:
        model = self._entailment
        if model is None:
            reason = "no entailment model is loaded"
        elif unknown := [code for code in languages if code and not model.knows(code)]:
            reason = f"the entailment model does not know this language ({unknown[0]})"
        else:
            return check_entailment(statement, model, derived)
        return Finding(Check(ENTAILMENT, "not_run", reason), tuple(statement.chosen))


def resolve(
    text: str, context: str, readings: Sequence[Reading], quotes: Sequence[Quote] = ()
) -> Statement:
    """The claim with "it" as the first thing in the context that a close sentence is about."""
    meanings = [Statement(meaning, readings, quotes) for meaning in resolutions(text, context)]
    return max(meanings, key=lambda m: m.share(m.covered_by(m.candidates[:1])) > 0.999)


def _refusal(text: str, readings: Sequence[Reading], quotes: Sequence[Quote]) -> Check | None:
    if not readings:
        return Check("source", "not_run", "no cited source could be read")
    for quote in quotes:
        if not any(_holds(reading, quote) for reading in readings):
            reason = f"a quote is not in what was read of {quote.source}"
            return Check("source", "failed", reason, "unsupported")
    if not any(map(str.isalnum, text)):
        return Check(ENTAILMENT, "not_run", "the claim has no words")
    if len(text) > MAX_CLAIM:
        return Check(ENTAILMENT, "not_run", f"the claim is longer than {MAX_CLAIM:,} characters")
    return None


def _holds(reading: Reading, quote: Quote) -> bool:
    text = reading.snapshot.text
    in_range = 0 <= quote.start < quote.end <= len(text)
    return (
        in_range
        and reading.source.id == quote.source
        and text[quote.start : quote.end] == quote.text
    )


def _verbatim(text: str, statement: Statement) -> Excerpt | None:
    """A whole sentence that is the claim, whose "it" is the claim's and that is not taken back."""
    wanted = _plain(text)
    meant = keywords(statement.text) - keywords(text)
    same = [
        excerpt
        for excerpt in statement.candidates
        if _plain(excerpt.text) == wanted
        and not excerpt.denial
        and (not meant or meant & excerpt.implied)
    ]
    return max(same, key=lambda excerpt: excerpt.pointed, default=None)


def _settled_by_figures(statement: Statement) -> Finding | None:
    """A source that makes a comparison itself may mean other figures than the plainest."""
    if any(compares(excerpt.text) for excerpt in statement.chosen):
        return None
    compared = check_comparison(statement.text, statement.readings)
    return compared if compared and compared.check.failure != "partial" else None


def _plain(text: str) -> str:
    bare = re.sub(r"\[\d{1,3}\]", "", text.translate(_TYPOGRAPHY))
    return " ".join(bare.casefold().split()).rstrip(".。 ")


def _word_for_word(excerpt: Excerpt) -> list[Finding]:
    check = Check(ENTAILMENT, "passed", "the source says this word for word", score=1.0)
    return [*map(not_applicable, ("quotation", "figures", "names")), Finding(check, (excerpt,))]


def _source_language(statement: Statement) -> str | None:
    closest = " ".join(excerpt.text for excerpt in statement.chosen)
    return language_of(closest) or language_of(statement.pages[0].text)


def _to_quote(findings: list[Finding]) -> list[Excerpt]:
    """The sentences that show a fault come first, and alone if they contradict the claim."""
    against = [finding for finding in findings if finding.check.failure == "contradicted"]
    ordered = against or sorted(
        findings, key=lambda f: (f.check.failure is None, f.check.name != ENTAILMENT)
    )
    return [excerpt for finding in ordered for excerpt in finding.excerpts]


def _source_check(excerpts: list[Excerpt]) -> Check:
    if any(excerpt.reading.source.kind == "snippet" for excerpt in excerpts):
        return Check("source", "passed", "only a search engine's snippet of the page was read")
    return Check("source", "passed")
