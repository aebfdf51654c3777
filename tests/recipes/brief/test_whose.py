"""What is said of one firm must never be taken for another's."""

import pytest

from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.recipes.brief.facts import facts_in
from citewell.recipes.brief.names import Names

FIRMS = ("Iron Den", "Iron Den Express", "Pulse", "Oak & Anvil")


def owners(text, words, title="Local news", uri="https://news.example/a", firms=FIRMS):
    """The competitors that are credited with these words."""
    reading = Reading.of(Document(Snapshot(text), title), uri, "web")
    facts = facts_in(reading, Names(firms, "gyms in Kestrup"))
    assert all(text[q.start : q.end] == q.text for fact in facts for q in fact.quotes)
    return [fact.competitor for fact in facts if words in fact.text]


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("Iron Den charges £30 a month.", "Iron Den"),
        ("Iron Den Express charges £30 a month.", "Iron Den Express"),
        ("IRON DEN LTD charges £30 a month.", "Iron Den"),
        ("Iron Den's monthly fee is £30.", "Iron Den"),
        ("The Iron Den Gym charges £30.", "Iron Den"),
        ("Membership at Iron Den Kestrup costs £30.", "Iron Den"),
        ("Oak and Anvil charges £30.", "Oak & Anvil"),
        ("The Pulse Premium plan costs £30.", "Pulse"),
        ("According to Kestrup Weekly, Pulse charges £30.", "Pulse"),
        ("Pulse, which is on Mill Street, charges £30.", "Pulse"),
        ("Pulse has a pool, and it charges £30.", "Pulse"),
        ("Pulse charges £30, less than it did.", "Pulse"),
        ("Pulse charges £20, while Iron Den charges £30.", "Iron Den"),
        ("Pulse charges £30 and Iron Den charges £20.", "Pulse"),
        ("Pulse charges £30; Gritworks charges £20.", "Pulse"),
        ("Pulse charges £20, Oak & Anvil charges £30, and Iron Den charges £40.", "Oak & Anvil"),
        ("Unlike Pulse, Iron Den charges £30.", "Iron Den"),
        ("Founded by two former Pulse trainers, Iron Den charges £30.", "Iron Den"),
        ("A Day Ticket at Pulse costs £30.", "Pulse"),
        ("Pulse, in 7th Block, opens at 6 AM and charges Rs 900 or £30.", "Pulse"),
        ("## Pulse\n\nPrice: £30 with a Kestrup Card", "Pulse"),
        ("While Pulse charges £20, Iron Den charges £30.", "Iron Den"),
        ("Pulse is a gym. It has a pool. A month costs £30.", "Pulse"),
        ("Pulse is a gym.\n\nIt charges £30.", "Pulse"),
        ("Pulse has these plans:\n\n- Day: £5\n- Week: £15\n- Month: £30", "Pulse"),
        ("- Pulse: £20\n- Iron Den: £30", "Iron Den"),
        ("- Pulse – £30 a month, open late\n- Iron Den – £20", "Pulse"),
        ("## 1. Pulse\n\nA month is £20.\n\n## 2. Iron Den\n\nA month is £30.", "Iron Den"),
        ("## Pulse\n\n### Prices\n\nA month is £30.\n\n## Iron Den\n\nNice.", "Pulse"),
        ("## Pulse: best for swimmers\n\nA month is £30.", "Pulse"),
        ("## Best for beginners: Pulse\n\nA month is £30.", "Pulse"),
        ("Pulse\n\nA month is £20.\n\nIron Den\n\nA month is £30.", "Iron Den"),
        ("Gym: Pulse | Month: £20\nGym: Iron Den | Month: £30", "Iron Den"),
        ("Rank: 1 | Gym: Pulse | Month: £30", "Pulse"),
        ("Plan: Month | Pulse: £20 | Iron Den: £30 | Iron Den Express: £10", "Iron Den"),
        ("Month | Pulse: £30 | Iron Den: £20", "Pulse"),
        ("Name: Pulse\nPrice: £30\n\nName: Iron Den\nPrice: £20", "Pulse"),
        ("At Pulse, a month is £30.", "Pulse"),
        ("Over at Iron Den you pay £30.", "Iron Den"),
        ("The cheapest is Pulse, at £30 a month.", "Pulse"),
        ("Pulse (12 Mill Street) asks £30 a month.", "Pulse"),
        ("Last year Pulse put its fee up to £30.", "Pulse"),
        ("Yesterday Pulse cut its fee to £30.", "Pulse"),
        ("Pulse in Kestrup charges £30.", "Pulse"),
        ("Kestrup's Pulse charges £30.", "Pulse"),
        ("Pulse – £30/month", "Pulse"),
        ("Pulse: Monthly Pass £30", "Pulse"),
        ("Pulse offers Hot Yoga for £30.", "Pulse"),
        ("Pulse, owned by Jane Marsh, charges £30.", "Pulse"),
        ("Pulse is in Old Town. Monthly passes cost £30.", "Pulse"),
        ("- Pulse\n  - Month: £30\n- Iron Den\n  - Month: £20", "Pulse"),
        ("Pulse £20, Iron Den £30", "Iron Den"),
        ("Pulse: £20; Iron Den: £30", "Iron Den"),
        ("Pulse costs £20 a month and Iron Den £30.", "Iron Den"),
        ("Iron Den express charges £30.", "Iron Den Express"),
        ("Gym | Price\nPulse | £30\nIron Den | £20", "Pulse"),
        ("Plan: Day | Gym: Pulse | Price: £30", "Pulse"),
        ("Item: Sauna | Gym: Pulse | Price: £30", "Pulse"),
        ("Gym: Pulse\nPrice: £30\n\nGym: Iron Den\nPrice: £20", "Pulse"),
        ("Pulse charges £30; the council gym is £20.", "Pulse"),
        ("Pulse charges £30, while a leisure centre asks £20.", "Pulse"),
        ("The council gym is £20, but Pulse charges £30.", "Pulse"),
        ("Pulse is pricey; the monthly fee is £30.", "Pulse"),
        ("Pulse is pricey; a spin class is £30.", "Pulse"),
        ("Pulse is pricey. The gym charges £30.", "Pulse"),
        ("Pulse is pricey. The company charges £30.", "Pulse"),
        ("Pulse is a family gym in town and charges £30.", "Pulse"),
        ("Pulse, the budget gym on Mill Street, charges £30.", "Pulse"),
        ("Pulse is cheap. The joining charge is £30.", "Pulse"),
        ("Pulse charges £30 for a gym membership.", "Pulse"),
        ("Pulse is cheap. Its two gyms are £30 a month.", "Pulse"),
        ("Pulse is cheap. The off-peak gym membership is £30.", "Pulse"),
        ("Pulse is at 2 Pulse Road. A month costs £30.", "Pulse"),
        ("Pulse is at 2 Iron Den Close. A month costs £30.", "Pulse"),
        ("## Pulse\n\nThe owner, Tom Lee, bought it in 2019. A month costs £30.", "Pulse"),
        ("## Pulse\n\nIts founder, Dr Ann Roy, paid £9,000 for it. It charges £30.", "Pulse"),
        ("## Pulse\n\nPulse was built in 2009 at the Ardmore yard. It charges £30.", "Pulse"),
        ("## Pulse\n\nShe works the Kilbrae to Little Hessa route. Her fare is £30.", "Pulse"),
        ("## Pulse\n\nIts head coach is Dr Ann Roy. A month is £30.", "Pulse"),
        ("## Pulse\n\nIt is clean, according to Gymwatch. It charges £30.", "Pulse"),
        ("## Pulse\n\nIt is next to Tesco. It charges £30.", "Pulse"),
        ("## Pulse\n\nPulse syncs with Strava and Garmin. It charges £30.", "Pulse"),
    ],
)
def test_words_go_to_the_firm_that_they_are_about(text, owner):
    assert owners(text, "£30") == [owner]


@pytest.mark.parametrize(
    "text",
    [
        "Iron Den North charges £30.",
        "Little Iron Den charges £30.",
        "Iron Den Too charges £30.",
        "Iron Den & Sons charges £30.",
        "Iron Denver charges £30.",
        "Pulse+ charges £30.",
        "Pulse 24 charges £30.",
        "Pulse-Fit charges £30.",
        "A pulse monitor costs £30.",
        "Gritworks, opposite Pulse, charges £30.",
        "A gym near Pulse charges £30.",
        "At £30, Gritworks is cheaper than Pulse.",
        "Pulse is dearer than Gritworks, which charges £30.",
        "Pulse bought Gritworks, which charges £30.",
        "Pulse's rival Gritworks charges £30.",
        "Pulse says that Gritworks charges £30.",
        "Pulse charges £20 but Gritworks charges £30.",
        "Pulse charges £20, compared with £30 at Gritworks.",
        "Pulse charges £20 (Gritworks: £30).",
        "A month costs £20 at Pulse and £30 at Gritworks.",
        "On Friday the Town Council paid Pulse £30.",
        "A former Pulse trainer charges £30.",
        "Gritworks, founded by a trainer from Pulse, charges £30.",
        "Pulse and Iron Den charge £20 and £30 respectively.",
        "Pulse beats Iron Den, Gritworks and Oak & Anvil at £30.",
        "Does Pulse charge £30?",
        "Pulse is a gym. Gritworks is another. It charges £30.",
        "Pulse is a gym. Gritworks undercut it with a fee of £30.",
        "Pulse is a gym. Its rival charges £30.",
        "Pulse is a gym. The average gym charges £30.",
        "Pulse is a gym.\n\nA month costs £30.",
        "Pulse and Iron Den are gyms. It charges £30.",
        "## Pulse\n\nNice.\n\n## Gritworks\n\nA month is £30.",
        "## Pulse\n\nNice.\n\n### Gritworks\n\nA month is £30.",
        "## Pulse\n\nNice.\n\nGritworks\n\nA month is £30.",
        "## Pulse\n\nNice. A month at Gritworks is £30.",
        "## Pulse\n\n### Other gyms\n\nA month is £30.",
        "## Pulse vs Iron Den\n\nA month is £30.",
        "## Alternatives to Pulse\n\nA month is £30.",
        "## Iron Den North\n\nA month is £30.",
        "Pulse\n\nNice.\n\nGritworks\n\nA month is £30.",
        "- Pulse: £20\n- Gritworks: £30",
        "Pulse has these rivals:\n\n- Gritworks: £30",
        "Gym: Pulse | Month: £20\nGym: Gritworks | Month: £30",
        "Gym: Gritworks | Nearest: Pulse | Month: £30",
        "Gym: Iron Den North | Month: £30",
        "Plan: Month | Pulse: £20 | Gritworks: £30",
        "Name: Pulse\nPrice: £20\n\nName: Gritworks\nPrice: £30",
        "1. Pulse\n2. Iron Den\n\nA month is £30.",
        "- Pulse\n- Iron Den\n\nMost charge £30.",
        "We visited these:\n\n- Iron Den\n- Pulse\n\nThe cheapest was £30.",
        "- Pulse\n  - Month: £20\n- Gritworks\n  - Month: £30",
        "1. Pulse\nA month is £20.\n2. Gritworks\nA month is £30.",
        "## Pulse\n\nNice.\n\n## Conclusion\n\nExpect to pay £30.",
        "Pulse\n\nNice.\n\nIron Den\n\nFine.\n\nConclusion\n\nExpect to pay £30.",
        "Pulse\n\nNice.\n\nIron Den\n\nFine.\n\nSummary\n\nExpect to pay £30.",
        "People who left Pulse now pay £30 at Gritworks.",
        "Gritworks poached members of Pulse with a £30 deal.",
        "Gritworks took over from Pulse and charges £30.",
        "Gritworks, formerly Pulse, charges £30.",
        "The gym that replaced Pulse charges £30.",
        "The cafe inside Pulse charges £30.",
        "The gym above Pulse charges £30.",
        "Pulse is pricey, so try Gritworks for £30.",
        "Pulse is £20 and Gritworks is £30.",
        "Pulse £20, Gritworks £30",
        "Pulse costs £20 a month and Gritworks £30.",
        "Pulse is a gym. So is Gritworks. A month there is £30.",
        "Pulse is next to Gritworks. The latter charges £30.",
        "Pulse faces Gritworks. That gym charges £30.",
        "## Pulse\n\nNice. We prefer Gritworks. It charges £30.",
        "## Pulse\n\nNice.\n\nFor £30 you could join Gritworks instead.",
        "The Iron Den of Dunmere charges £30.",
        "Iron Den (Dunmere) charges £30.",
        "Iron Dens charges £30.",
        "New Pulse charges £30.",
        "Pulse II charges £30.",
        "Pulse Fitness charges £30.",
        "Gym | Price\nPulse | £20\nGritworks | £30",
        "Gym: Pulse | Price: £20 | Rival's price: £30",
        "Gym: Pulse\nPrice: £20\n\nGym: Gritworks\nPrice: £30",
        "## Pulse\n\nLess busy than Gritworks.\n\nGritworks costs £30.",
        "Pulse charges £20 but most gyms charge £30.",
        "Pulse is pricey; the council gym is £30.",
        "Pulse is pricey. The leisure centre is £30.",
        "Pulse is pricey, whereas the gym down the road costs £30.",
        "Pulse is pricey – a hotel gym's day pass is £30.",
        "Pulse is pricey and the council one is only £30.",
        "Pulse is pricey; the university charges £30.",
        "Pulse is pricey. Try the council gym for £30.",
        "Pulse charges £45, against £30 for the council gym.",
        "Pulse is pricey. Its sister gym is £30.",
        "Pulse is pricey; budget chains charge £30.",
        "Pulse is pricey, and you pay £30 at the council gym.",
        "Pulse costs more than the £30 that the council gym asks.",
        "## Pulse\n\nNice. The going rate is £30.",
        "## Pulse\n\nPulse Plaza charges £30.",
        "## Pulse\n\nIts owner, Grit Works, charges £30.",
        "## Pulse\n\nIts owner, Grit Gyms, came in 2019. It charges £30.",
        "## Pulse\n\nIt is cheaper than the pool in Denby, where a month is £30.",
        "## Pulse\n\nIts physio is Dr Ann Roy. She charges £30.",
        "## Pulse\n\nIt is next to Gritworks. A month there is £30.",
        "## Pulse\n\nIt is next to Gritworks. They charge £30.",
        "## Pulse\n\nIt is next to Gritworks, which is newer. A month is £30.",
        "## Pulse\n\nIt is dearer than the Gritworks wall. A month is £30.",
        "## Pulse\n\nIt is full, so try the Gritworks wall. A month is £30.",
        "## Pulse\n\nIt competes with the Gritworks wall. It charges £30.",
        "## Pulse\n\nIt lost members to Gritworks. It charges £30.",
        "## Pulse\n\nIt faces the Gritworks gym. It charges £30.",
        "## Pulse\n\nWe prefer the Gritworks wall. It costs £30.",
        "## Pulse\n\nIt costs £30 at the Gritworks wall.",
    ],
)
def test_words_about_someone_else_go_to_nobody(text):
    assert owners(text, "£30") == []


@pytest.mark.parametrize(
    ("title", "uri", "owner"),
    [
        ("Prices | Iron Den", "https://a.example/p", ["Iron Den"]),
        ("Iron Den Express – Home", "https://a.example/p", ["Iron Den Express"]),
        ("Welcome to Pulse", "https://a.example/p", ["Pulse"]),
        ("Prices", "https://www.iron-den.example/p", ["Iron Den"]),
        ("Prices", "https://irondenexpress.example/p", ["Iron Den Express"]),
        ("Prices", "https://pulsegym.co.uk/p", ["Pulse"]),
        ("oak-and-anvil", "/notes/oak-and-anvil.txt", ["Oak & Anvil"]),
        ("Prices", "/notes/iron-den/prices.md", ["Iron Den"]),
        ("Prices", "https://irondennorth.example/p", []),
        ("Prices | Iron Den North", "https://a.example/p", []),
        ("Gritworks | Cheaper than Pulse", "https://a.example/p", []),
        ("Gritworks takes on Pulse", "https://a.example/p", []),
        ("The 5 best gyms | Pulse", "https://pulse.example/blog", []),
        ("Gritworks review | Pulse", "https://a.example/p", []),
        ("Prices", "https://a.example/p", []),
    ],
)
def test_a_firms_own_page_need_not_name_it_in_the_sentence(title, uri, owner):
    assert owners("We have a pool.\n\nA month costs £30.", "£30", title, uri) == owner


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("## Off Peak\n\nWe charge £30 a month.", ["Pulse"]),
        ("We have two plans. Pulse Pro costs £30.", ["Pulse"]),
        ("Gold Membership: £30", ["Pulse"]),
        ("Plan: Gold | Price: £30", ["Pulse"]),
        ("Iron Den charges £30, which is too much.", ["Iron Den"]),
        ("Other gyms charge £30.", []),
        ("Gritworks charges £30.", []),
        ("We charge £20, while Gritworks charges £30.", []),
        ("Gym: Us | Price: £20\nGym: Iron Den | Price: £25\nGym: Gritworks | Price: £30", []),
        ("Gym: Us | Price: £20\nGym: Gritworks | Price: £30", []),
        ("Plan: Month | Us: £20 | Gritworks: £30", []),
        ("## Pulse vs Gritworks\n\nThey charge £30.", []),
    ],
)
def test_a_firms_own_page_may_speak_of_others(text, owner):
    assert owners(text, "£30", "Prices | Pulse") == owner


def test_a_lookalike_is_told_apart_even_if_the_user_did_not_name_it():
    text = "Iron Den Express charges £30. Iron Den charges £45."
    assert owners(text, "£30", firms=["Iron Den"]) == []
    assert owners(text, "£45", firms=["iron den"]) == ["iron den"]


def test_a_name_that_gives_its_trade_may_add_a_word_for_a_firm():
    names = Names(["Elm Dental", "Oak"], "dentists")
    assert names.sole("Elm Dental Practice") == "Elm Dental"
    assert names.sole("Oak Clinic") is names.sole("Elm Dental North") is None


def test_a_street_may_share_a_firms_short_name():
    text = "## Elm Gym\n\nElm Gym is on Elm Road. A month costs £30."
    assert owners(text, "Road", firms=["Elm Gym"]) == owners(text, "£30", firms=["Elm Gym"]) != []


def test_a_page_may_shorten_a_name_that_it_has_given_in_full():
    text = "Atlas Gym is new.\n\nAtlas charges £30."
    assert owners(text, "£30", firms=["Atlas Gym"]) == ["Atlas Gym"]
    assert owners("Atlas charges £30.", "£30", firms=["Atlas Gym"]) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Cafe Noel", "Café Noël charges £30."),
        ("Joe's", "Joe’s charges £30."),
        ("monday.com", "monday.com charges £30."),
        ("C++ Club", "C++ Club charges £30."),
        ("24 Hour Lift", "24 Hour Lift charges £30."),
        ("鉄の家", "鉄の家の月会費は£30です。"),
    ],
)
def test_names_in_any_spelling(name, text):
    assert owners(text, "£30", firms=[name]) == [name]


def test_a_pricing_card_is_read_with_its_plan_and_its_unit():
    text = "We keep it simple.\n\n### Solo\n\n£30\n\nper user / month\n\n### Studio\n\n£60"
    assert owners(text, "Solo: £30 per user / month", "Plans | Pulse") == ["Pulse"]
