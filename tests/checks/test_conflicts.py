import pytest

from citewell.checks.conflicts import find_conflicts
from citewell.checks.corroboration import corroborate
from citewell.evidence.claims import Claim
from citewell.evidence.sentences import sentences


def last_sentence(reading):
    *_, last = sentences(reading.snapshot.text)
    return reading.quote(last.start, last.end)


@pytest.fixture
def conflicts(read):
    def find(first, second, model=None):
        readings = {"S1": read(first), "S2": read(second, "S2")}
        return find_conflicts([last_sentence(r) for r in readings.values()], readings, model)

    return find


def test_a_conflict_has_both_quotes_and_both_figures(conflicts):
    [conflict] = conflicts("The bridge is 412 metres long.", "The bridge has a length of 421 m.")
    assert conflict.reason == "One source says 412 metres, the other 421 m."
    assert [quote.source for quote in conflict.quotes] == ["S1", "S2"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Orlex was founded in 1954.", "According to the register, Orlex was established in 1956."),
        ("Orlex makes pumps. It employs 400 people.", "Orlex has 530 employees."),
        ("# Orlex\n\nThe firm was founded in 1954.", "Orlex was founded in 1956 by two brothers."),
        ("# Survey\n\nThe tower is 96 m tall.", "# Visitor guide\n\nThe tower is 118 m high."),
        ("The Aria costs $31,000.", "The Aria is priced at $34,500."),
        ("The Kell Bridge opened in 1931.", "The Kell Bridge opened to traffic in 1933."),
        ("Revenue was $84 million in 2022.", "In 2022, revenue was $91 million."),
        ("Orlex is headquartered in Graz.", "Orlex is based in Linz."),
        ("The warranty covers water damage.", "The warranty does not cover water damage."),
        (
            "The Kell Bridge opened in 1931 and is 412 metres long.",
            "The Kell Bridge is 450 metres long and carries two lanes.",
        ),
    ],
)
def test_sources_that_disagree(conflicts, first, second):
    assert len(conflicts(first, second)) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ada Ash was born in 1921.", "Ben Ash was born in 1930."),
        ("# Ada Ash\n\nShe was born in 1921.", "# Eva Korr\n\nShe was born in 1930."),
        ("# Ash (poet)\n\nAsh was born in 1921.", "# Ash (actor)\n\nAsh was born in 1930."),
        ("Python 3.9 was released in 2020.", "Python 3.10 was released in 2021."),
        ("# Belmar\n\nThe population was 3,400.", "# Costera\n\nThe population was 9,100."),
        ("# Parsing\n\nCreated: 23-Jun-2020", "# Parsing, again\n\nCreated: 12-Sep-2020"),
        ("Revenue was $84 million in 2022.", "Revenue was $97 million in 2023."),
        ("Orlex employs 400 people.", "Orlex employs 90 people in Graz."),
        ("Orlex was founded in 1954.", "Orlex was sold in 1971."),
        ("The town has 1,982,114 residents.", "The town has nearly 2 million residents."),
        ("The trail is 26 miles long.", "The trail is 42 km long."),
        ("Net profit was €56 million.", "Profit is expected to be €70 million."),
        ("Orlex sells pumps in France.", "Orlex sells pumps in Spain."),
        ("The bridge is 412 m long.", "The bridge is 30 m wide."),
    ],
)
def test_sources_that_speak_of_different_things_or_agree(conflicts, first, second):
    assert conflicts(first, second) == []


def test_the_model_finds_what_no_rule_can(conflicts, model):
    pair = "The council approved the housing plan.", "The council rejected the housing plan."
    assert conflicts(*pair) == []
    assert len(conflicts(*pair, model)) == 1
    assert conflicts(pair[0], "The council backed the housing plan.", model) == []


@pytest.fixture
def corroborated(read):
    def run(text, uri="https://other.example/b"):
        own = read("The Kell Bridge is 412 metres long.", uri="https://www.news.example/a")
        other = read(text, "S2", uri=uri)
        quote = last_sentence(own)
        claim = Claim(text=quote.text, verdict="supported", cites=("S1",), quotes=(quote,))
        return corroborate(claim, [quote, last_sentence(other)], {"S1": own, "S2": other})

    return run


def test_an_independent_source_adds_its_quote(corroborated):
    claim = corroborated("At 412 m long, the Kell Bridge spans the gorge.")
    assert (claim.independent_sources, claim.cites) == (2, ("S1", "S2"))
    assert claim.quotes[1].text.startswith("At 412 m")


@pytest.mark.parametrize(
    "given",
    [
        ["The Kell Bridge is 412 metres long."],
        ["At 412 m long, the Kell Bridge spans the gorge.", "https://blog.news.example/b"],
        ["At 412 m long, the Kell Bridge spans the gorge.", "HTTPS://News.example/b"],
        ["At 421 m long, the Kell Bridge spans the gorge."],
        ["At 412 m long, the Orsa Bridge spans the gorge."],
        ["Locals know the Kell Bridge is not 412 m long."],
    ],
)
def test_a_copy_the_same_site_or_another_fact_adds_nothing(corroborated, given):
    claim = corroborated(*given)
    assert (claim.independent_sources, len(claim.quotes)) == (1, 1)
