"""The whole checker, with the real entailment model."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from citewell.checks.weights import FITTED, Signs
from citewell.errors import InputError
from citewell.inference.entailment import Entailment
from citewell.readers.formats import read_bytes

PLANTED = Path(__file__).parents[2] / "benchmarks/cases/planted_faults.jsonl"
ONE_OF_EACH_KIND = {
    case["kind"]: case
    for case in map(json.loads, PLANTED.read_bytes().splitlines())
    if case["part"] == "tuning"
}
FILLER = " ".join(f"The ferry to island {number} leaves from the quay." for number in range(300))


@pytest.mark.parametrize("case", ONE_OF_EACH_KIND.values(), ids=list(ONE_OF_EACH_KIND))
def test_a_planted_fault_is_caught_and_its_faithful_twin_passes(checker, read, case):
    source = [read(read_bytes(case["source"].encode(), "source.md").snapshot.text)]
    faithful, faulty = (
        checker.check(case[key], source, context=case.get("context", ""))
        for key in ("faithful", "faulty")
    )
    assert faithful.verdict == "supported"
    assert faulty.verdict in ("partial", "unsupported", "contradicted")
    assert faithful.quotes and faulty.reason


PLANS = (
    "Plan: Starter | Price: $9 | Single sign-on: No\nPlan: Team | Price: $29 | Single sign-on: Yes"
)


@pytest.mark.parametrize(
    ("source", "faithful", "faulty"),
    [
        ("The temperature in Dubai is 38.1 °C.", "Dubai is 38.1°C.", "Paris is 38.1°C."),
        (PLANS, "The Starter plan has no single sign-on.", "The Team plan has no single sign-on."),
        (
            PLANS,
            "The Team plan includes single sign-on.",
            "The Starter plan includes single sign-on.",
        ),
    ],
)
def test_what_is_said_of_one_thing_does_not_back_another(checker, read, source, faithful, faulty):
    assert checker.check(faithful, [read(source)]).verdict == "supported"
    assert checker.check(faulty, [read(source)]).verdict != "supported"


@pytest.mark.parametrize(
    ("source", "faithful", "faulty"),
    [
        ("The mill is in Ghent.", "The mill stands in Ghent.", "The mill is profitable."),
        ("The choir does not tour.", "The choir never tours.", "The drug does not cause harm."),
        (
            "The ship will be withdrawn in 2027.",
            "The ship is to be withdrawn in 2027.",
            "The ship was withdrawn in 2027.",
        ),
        (
            "Orlex plans to open a second branch.",
            "Orlex plans a second branch.",
            "Orlex has a second branch.",
        ),
    ],
)
def test_a_short_claim_needs_more_than_a_shared_word(checker, read, source, faithful, faulty):
    assert checker.check(faithful, [read(source)]).verdict == "supported"
    assert checker.check(faulty, [read(source)]).verdict != "supported"


def test_a_question_is_read_with_its_answer(checker, read):
    faq = [read("## Can electric cars be charged on board?\n\nNo. There are chargers ashore.")]
    denied = checker.check("Electric cars cannot be charged on board.", faq)
    assert (denied.verdict, denied.quotes[-1].text) == ("supported", "No.")
    assert checker.check("Electric cars can be charged on board.", faq).verdict != "supported"


def test_a_changed_word_passes_only_if_it_means_the_same(checker, read):
    source = [read("Patients with severe kidney disease were excluded.")]
    text = "People with severe {} disease were left out of the trial."
    assert checker.check(text.format("liver"), source).verdict == "partial"
    assert checker.check("Patients with severe renal disease were excluded.", source).verdict == (
        "supported"
    )


def test_a_missing_rare_word_counts_against_a_claim():
    fair = Signs(entailment=0.1, contradiction=0, entailment_when_close=1, phrase=0.33, coverage=1)
    assert FITTED.score(replace(fair, rare_missing=1)) < 0.5 < FITTED.score(fair)


def test_each_part_is_found_wherever_it_is(checker, read):
    first = read(f"{FILLER} The museum opened in 1988. {FILLER}")
    second = read("Entry to the museum is free.", "S2")
    claim = checker.check("The museum opened in 1988 and is free to enter.", [first, second])
    assert claim.verdict == "supported"
    assert [(quote.source, quote.text) for quote in claim.quotes] == [
        ("S1", "The museum opened in 1988."),
        ("S2", "Entry to the museum is free."),
    ]


def test_the_reason_names_the_part_that_is_not_backed(checker, read):
    source = [read("The museum opened in 1988.")]
    claim = checker.check("The museum opened in 1988 and is free to enter.", source)
    assert claim.verdict == "partial"
    assert claim.reason == "the source does not back the part “The museum is free to enter”"


def test_only_a_quote_against_it_contradicts_a_claim(checker, read):
    source = [read("The town is small. The warranty does not cover water damage.")]
    denied = checker.check("The warranty covers water damage.", source)
    assert denied.verdict == "contradicted"
    assert [quote.text for quote in denied.quotes] == ["The warranty does not cover water damage."]
    assert checker.check("Bananas ripen quickly.", source).verdict == "unsupported"


def test_a_guess_on_a_sentence_about_something_else_is_no_support():
    guess = Signs(entailment=0.8, contradiction=0, entailment_when_close=1, phrase=0, coverage=0.2)
    assert FITTED.score(guess) < 0.5 < FITTED.score(replace(guess, phrase=1, coverage=1))


def test_the_writers_quote_is_read_first_and_as_a_whole_sentence(checker, read):
    reading = read("The shop sells maps. Maps are sold at the shop, staff say.")
    claim = checker.check(
        "Maps are on sale at the shop.", [reading], quotes=[reading.quote(21, 34)]
    )
    assert claim.verdict == "supported"
    assert claim.quotes[0].text == "Maps are sold at the shop, staff say."


def test_a_derived_figure_is_supported_by_its_inputs(checker, read):
    source = [read("Revenue was $2.5 million in Europe. Revenue was $1.5 million in Asia.")]
    text = "Revenue in Europe and Asia totalled $4 million."
    claim = checker.check(text, source, formula="2.5 + 1.5")
    assert (claim.verdict, len(claim.quotes)) == ("supported", 2)
    assert checker.check(text, source).verdict != "supported"


def test_an_unknown_language_is_never_guessed(checker, read):
    source = [read("Die Brücke wurde 1931 eröffnet und ist 412 Meter lang.")]
    for text in ("Die Brücke ist 412 Meter lang.", "The bridge is 412 m long."):
        claim = checker.check(text, source)
        assert claim.verdict == "unchecked"
        assert "does not know this language (de)" in claim.reason
    assert checker.check("Die Brücke ist 421 Meter lang.", source).verdict == "contradicted"


def test_threads_get_the_same_results(checker, read):
    source = [read("The mill employs 40 people.")]
    texts = [f"The mill has {number} staff." for number in (39, 40, 41, 40)]
    with ThreadPoolExecutor(4) as pool:
        claims = list(pool.map(lambda text: checker.check(text, source), texts))
    assert [claim.verdict == "supported" for claim in claims] == [False, True, False, True]


def test_a_model_needs_an_entailment_label_and_knows_the_languages_given():
    def encoder(*labels):
        return SimpleNamespace(config={"id2label": dict(enumerate(labels))})

    with pytest.raises(InputError, match="not an entailment model"):
        Entailment(encoder("NEGATIVE", "POSITIVE"), ["en"])
    assert Entailment(encoder("ENTAILMENT", "not_entailment"), ["any"]).knows("de")
