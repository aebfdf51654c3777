"""What the checker finds with no model."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.checks import pages
from citewell.checks.checker import Checker
from citewell.checks.distortion import distortion
from citewell.checks.grammar import without_link
from citewell.checks.language import language_of
from citewell.checks.selection import Statement
from citewell.checks.substitution import substitution

check = Checker(None).check
BRIDGE = "The town is small. The bridge opened in 1931 and is 412 metres long."
TABLE = "Region: North | 2022: 120 | 2023: 150\nRegion: South | 2022: 80 | 2023: 65"


def outcome(claim, name):
    return next(found.outcome for found in claim.checks if found.name == name)


def test_a_wrong_figure_is_contradicted_with_the_sentence_that_says_otherwise(read):
    claim = check("The bridge is 421 m long.", [read(BRIDGE)])
    assert (claim.verdict, claim.cites) == ("contradicted", ("S1",))
    assert claim.reason == "the source says 412 metres, the claim 421 m"
    assert [quote.text for quote in claim.quotes] == [BRIDGE.partition(". ")[2]]


@pytest.mark.parametrize(
    ("source", "text", "verdict"),
    [
        (
            "The new parser is 40% slower than the old on big files.",
            "It is 90% slower.",
            "contradicted",
        ),
        ("The fee is $25.", "The fee is $30.", "contradicted"),
        ("Reads are 40% slower, and writes 10% slower.", "It is 90% slower.", "partial"),
        ("Revenue in Asia was $2 million.", "Revenue was $5 million.", "partial"),
    ],
)
def test_a_terse_claim_is_contradicted_by_the_one_figure_it_can_mean(read, source, text, verdict):
    assert check(text, [read(source)]).verdict == verdict


def test_a_right_figure_alone_is_not_support(read):
    claim = check("The bridge is 412 m long.", [read(BRIDGE)])
    assert (claim.verdict, outcome(claim, "figures")) == ("unchecked", "passed")
    assert outcome(claim, "entailment") == "not_run"


def test_a_figure_that_the_source_lacks_is_only_a_doubt(read):
    claim = check("The bridge cost $3 million.", [read(BRIDGE)])
    assert (claim.verdict, claim.reason) == ("partial", "the source does not give $3 million")


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Plan A costs $10 and Plan B costs $25.", "Plan B costs $25.", "Plan A costs $25."),
        (TABLE, "The figure for North was 150 in 2023.", "The figure for South was 150 in 2023."),
        (TABLE, "North had 120 in 2022.", "North had 120 in 2023."),
        (
            "Sales were $84 million in 2022 and $97 million in 2023.",
            "Sales reached $97 million.",
            "In 2022, sales were $97 million.",
        ),
        (
            "Orlex makes pumps. It was founded in 1954. Its rival Dunmar was founded in 1971.",
            "Orlex was founded in 1954.",
            "Orlex was founded in 1971.",
        ),
        (
            "## Lake Orsa\n\nThe lake is 94 m deep.\n\n## Lake Venn\n\nThe lake is 31 m deep.",
            "Lake Venn is 31 m deep.",
            "Lake Venn is 94 m deep.",
        ),
        (
            "The rate went from 4% to 6%.",
            "The rate rose by 2 percentage points.",
            "The rate rose by 6%.",
        ),
        (
            "## 4.2.0\n\n- Added dark mode.\n\n## 4.1.0\n\n- Added search.",
            "Version 4.2.0 added dark mode.",
            "Version 4.1.0 added dark mode.",
        ),
        (
            "## 2022\n\nA shelter opened.\n\n## 2023\n\nA helpline was launched.",
            "A helpline was launched in 2023.",
            "A helpline was launched in 2022.",
        ),
        ("Cash flow was negative $8m.", "Cash flow was -$8m.", "Cash flow was $8m."),
        ("Fees are capped at 10%.", "Fees cannot exceed 10%.", "Fees exceed 10%."),
        ("The dose must not exceed 2 g.", "The maximum dose is 2 g.", "The dose is 2 g."),
    ],
)
def test_a_figure_must_belong_to_the_same_thing(read, source, right, wrong):
    assert outcome(check(right, [read(source)]), "figures") == "passed"
    assert outcome(check(wrong, [read(source)]), "figures") == "failed"


def test_the_year_may_come_from_the_date_of_the_page(read):
    text, claim = "The mill closed on 3 March.", "The mill closed on March 3, 2021."
    assert outcome(check(claim, [read(text, published_at="2021-03-04")]), "figures") == "passed"
    assert outcome(check(claim, [read(text)]), "figures") == "failed"


def test_names(read):
    source = [read("Daniel Ash of the World Health Organization flew to Tunisia.")]
    assert outcome(check("The WHO sent Dr Ash on a Tunisian trip.", source), "names") == "passed"
    assert check("Ash flew to Morocco.", source).reason == "the source does not name Morocco"
    reason = check("David Ash flew to Tunisia.", source).reason
    assert reason == "the source names Daniel Ash, the claim David Ash"


@pytest.mark.parametrize("name", ["Paris", "Google", "France", "Rivaroxaban", "Calloway"])
def test_a_name_that_opens_a_claim_must_be_in_the_source(read, name):
    for text in (f"{name} grew fast.", f"However, {name}'s market grew fast."):
        assert check(text, [read("Dubai grew fast.")]).reason == f"the source does not name {name}"
        assert outcome(check(text, [read(f"{name} grew.")]), "names") == "passed"


@pytest.mark.parametrize("word", ["Prices", "Researchers", "Headcount", "Unfortunately,", "Nearly"])
def test_an_ordinary_first_word_is_no_name(read, word):
    assert outcome(check(f"{word} all grew.", [read("It grew.")]), "names") == "not_applicable"


def test_a_first_word_in_another_language_is_no_name(read):
    claim = check("Hier, le pont est ouvert.", [read("Le pont est ouvert dans la ville.")])
    assert outcome(claim, "names") == "not_applicable"


def test_names_in_code_and_plural_acronyms(read):
    source = [read("With --dry-run, parse_headers() leaves the GPU alone.")]
    assert outcome(check("It is parse_headers that spares GPUs.", source), "names") == "passed"
    for name in ("parse_cookies", "--no-act", "close()"):
        assert check(f"It has {name} too.", source).reason == f"the source does not name {name}"


@pytest.mark.parametrize(
    ("source", "text", "reason"),
    [
        ("Severe kidney disease is rare.", "Severe liver disease is rare.", "“kidney”, the claim"),
        ("It is 38 °C in Dubai.", "Nice is 38 °C.", "this of “Nice”"),
        (
            "Staff accrue 25 days of paid leave. Contractors get no sick pay.",
            "Contractors accrue 25 days of paid leave.",
            "this of “Contractors”",
        ),
    ],
)
def test_a_changed_word_is_a_doubt_unless_it_is_entailed(read, source, text, reason):
    statement = Statement(text, [read(source)])
    assert reason in substitution(statement, is_entailed=False)
    assert substitution(statement, is_entailed=True) is None


def test_a_row_backs_only_what_it_names(read):
    assert "“West”" in substitution(Statement("West had 150 in 2023.", [read(TABLE)]), True)
    assert substitution(Statement("North had 150 in 2023.", [read(TABLE)]), True) is None


def test_rare_words_are_missed_in_english_only(read):
    source = [read("The liver metabolizes the drug.")]
    assert Statement("The organ metabolises apixaban.", source).rare_words_missing == ["apixaban"]
    assert Statement("Le foie est un organe.", source).rare_words_missing == []


def test_a_link_to_the_sentence_before_is_not_part_of_the_claim(read):
    claim = check("However, it is 421 m long.", [read(BRIDGE)], context="The bridge is old.")
    assert claim.verdict == "contradicted"
    assert without_link("In addition, the town grew.") == "The town grew."
    assert without_link("Thus, iOS won.") == "iOS won."


def test_one_repeated_word_does_not_make_a_language():
    assert language_of("Price per month: $9 | Price per year: $90") is None


def test_quoted_words_must_be_in_the_source(read):
    source = [read('She said that the plan "needs more work, and a good deal of luck".')]
    assert outcome(check("It “Needs more work … [and] luck”.", source), "quotation") == "passed"
    assert check('She said it "needs to be scrapped".', source).verdict == "unsupported"
    assert outcome(check("The plan's authors' work goes on.", source), "quotation") != "failed"


def test_a_whole_sentence_needs_no_model_in_any_language(read):
    assert check("这座桥全长412米。", [read("小镇很小。这座桥全长412米。")]).verdict == "supported"


def test_the_same_words_are_not_enough(read):
    denied = read("The mine has closed. That is not true.")
    assert check("The mine has closed.", [denied]).verdict == "unchecked"
    assert check("The mine has closed", [read("Nobody says the mine has closed.")]).verdict == (
        "unchecked"
    )
    other = read("Dunmar is a bank. It is closing.")
    assert check("It is closing.", [other], context="Orlex is a mill.").verdict != "supported"


def test_a_pass_on_a_snippet_says_so(read):
    claim = check("The town is small.", [read(BRIDGE, kind="snippet")])
    assert claim.verdict == "supported"
    assert "snippet" in claim.reason


def test_what_cannot_be_checked_says_why(read):
    assert check("The town is small.", []).reason == "no cited source could be read"
    assert check("?!", [read(BRIDGE)]).reason == "the claim has no words"
    assert "longer than" in check("word " * 500, [read(BRIDGE)]).reason


@pytest.mark.parametrize("change", [{"text": "The town is large."}, {"source": "S9"}, {"end": 999}])
def test_a_quote_that_was_not_read_is_refused(read, change):
    reading = read("The town is small.")
    forged = replace(reading.quote(0, 18), **change)
    claim = check("The town is small.", [reading], quotes=[forged])
    assert (claim.verdict, claim.quotes) == ("unsupported", ())


@pytest.mark.parametrize(
    ("text", "formula", "verdict", "reason"),
    [
        ("North grew 25% from 2022 to 2023.", "(150 - 120) / 120", "unchecked", "no entailment"),
        ("North grew 30% from 2022 to 2023.", "(150 - 120) / 120", "unsupported", "gives 0.25"),
        ("North grew 30%.", "(156 - 120) / 120", "unsupported", "do not give 156"),
        ("North fell 25%.", "(150 - 120) / 120", "contradicted", "other direction"),
        ("South grew 25%.", "(150 - 120) / 120", "partial", "not those of South"),
        ("North grew 25%.", "150 / 0", "unsupported", "divides by zero"),
    ],
)
def test_a_derived_figure_is_recomputed(read, text, formula, verdict, reason):
    claim = check(text, [read(TABLE)], formula=formula)
    assert (claim.verdict, claim.formula) == (verdict, formula)
    assert reason in claim.reason


@pytest.mark.parametrize(
    ("source", "text", "result"),
    [
        ("Services fell 12% to $145 million.", "Services fell 12%.", "passed"),
        ("August is the hottest month.", "It is hottest in August.", "passed"),
        ("Ash won 3-1, climbing from sixth to fourth.", "Ash won 3-2.", "failed"),
        ("Harwick beat Dunmore 3-1. Bell added his second.", "Harwick beat Dunmore 3-2.", "failed"),
    ],
)
def test_figures_in_everyday_wordings(read, source, text, result):
    assert outcome(check(text, [read(source)]), "figures") == result


@pytest.mark.parametrize(
    ("text", "is_outdated"),
    [
        ("Interviews are held face to face.", True),
        ("Interviews were held face to face.", False),
        ("Interviews are held online.", False),
        ("The contract runs in Leeds.", False),
        ("Orlex makes pumps.", False),
    ],
)
def test_what_has_ended_is_not_still_so(read, text, is_outdated):
    source = (
        "Interviews were held face to face until 2020 and are now held online. "
        "The contract runs in Leeds until 2031. Orlex, previously called Dunmar, makes pumps."
    )
    assert bool(distortion(Statement(text, [read(source)]))) == is_outdated


def test_an_item_is_quoted_with_the_line_that_opens_its_list(read):
    source = read("Common effects:\n\n- dry mouth\n\nRare effects:\n\n- blurred vision")
    claim = check("Blurred vision is an effect.", [source])
    assert [quote.text for quote in claim.quotes] == ["Rare effects:", "blurred vision"]


def test_a_formula_does_not_overrule_the_sources_own_figure(read):
    fares = [read("An adult return costs £18.50. A child return costs £9.25.")]
    claim = check("An adult return costs £27.75.", fares, formula="18.50 + 9.25")
    assert claim.reason == "the source says £18.50, the claim £27.75"


def test_figures_settle_a_comparison_that_the_source_does_not_make(read):
    prices = "A visit to Oak & Anvil costs £48. A visit to Dunmar costs £39."
    assert check("Dunmar is cheaper than Oak & Anvil.", [read(prices)]).verdict == "supported"
    reverse = "Oak & Anvil is cheaper than Dunmar."
    assert check(reverse, [read(prices)]).verdict == "contradicted"
    over_a_year = read(f"{prices} Over a year, Oak & Anvil is cheaper than Dunmar.")
    assert check(reverse, [over_a_year]).verdict != "contradicted"


@pytest.mark.parametrize(
    ("source", "claim", "word"),
    [
        ("The firm may open a second plant.", "The firm will open a second plant.", "may"),
        ("The firm proposes a second plant.", "The firm has a second plant.", "proposes"),
        ("The firm denied that it sold the data.", "The firm sold the data.", "denied"),
        ("Some users reported long delays.", "All users reported long delays.", "Some"),
        ("Tea is associated with poor sleep.", "Tea causes poor sleep.", "associated with"),
        ("Clients should send a header.", "Clients must send a header.", "should"),
        ("Net profit was €56 million.", "Operating profit was €56 million.", "Net"),
        ("The old flag will be removed.", "The old flag was removed.", "will be removed"),
        ("The outage caused a backlog.", "A backlog caused the outage.", "caused"),
    ],
)
def test_a_claim_may_not_bend_its_source(read, source, claim, word):
    assert f"“{word}”" in distortion(Statement(claim, [read(source)]))
    assert distortion(Statement(source, [read(source)])) is None


def test_a_right_is_as_good_as_may(read):
    source = [read("Either party may end the lease.")]
    assert distortion(Statement("Either party has the right to end the lease.", source)) is None


def test_prepared_pages_are_reused_and_bounded(read, monkeypatch):
    monkeypatch.setattr(pages, "_CACHED_CHARACTERS", 3000)
    first = pages.page_of(read("First."))
    assert pages.page_of(read("First.", "S2", uri="S1.md")) is first
    for number in range(3):
        pages.page_of(read(f"Page {number}."))
    assert pages.page_of(read("First.")) is not first


WORDS = """The It he Orlex Dunmar of was is and which , ; . . " “ ” ( ) | : # - 1931 412 m % $ 0 not
    may rose from to by May 3 half 桥 é İ sold ``` …""".split()
TEXT = st.lists(st.sampled_from([*WORDS, "\n"]), max_size=25).map(" ".join)


@given(TEXT, TEXT, TEXT, st.sampled_from([None, "412 / 3"]))
def test_every_quote_is_an_exact_span(read, text, source, context, formula):
    claim = check(text, [read(source)], context=context, formula=formula)
    assert claim.text == text
    assert all(source[quote.start : quote.end] == quote.text for quote in claim.quotes)
