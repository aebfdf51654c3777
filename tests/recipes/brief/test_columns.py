"""Words must never fill the wrong column."""

import pytest

from citewell.errors import InputError
from citewell.recipes.brief.columns import AUDIENCES, columns_for, may_fill

EVERY = columns_for("owners", [name for names in AUDIENCES.values() for name in names])


def fitting(said, heading="", columns=EVERY):
    return [column.name for column in columns if column.fits(said, heading)]


@pytest.mark.parametrize(
    ("said", "column"),
    [
        ("A day pass costs £8.", "Pricing"),
        ("Plans start at 12 euros a month.", "Pricing"),
        ("Price (£): 3.20", "Pricing"),
        ("Pricing is on request.", "Pricing"),
        ("It is open from 7am to 9pm.", "Hours"),
        ("Mon–Fri 07:00–18:00", "Hours"),
        ("Hours: 9-5", "Hours"),
        ("It is closed on Mondays.", "Hours"),
        ("We serve from 7am to 5pm every day.", "Hours"),
        ("It is at 14 Mill Street.", "Location"),
        ("It is on 5th Avenue.", "Location"),
        ("It is headquartered in Tallinn.", "Location"),
        ("Address: Torvet 3, Kestrup", "Location"),
        ("Alder House, 27 Church Street", "Location"),
        ("Unit 3, Tanners Yard, Dunholm DH1 2QT", "Location"),
        ("You'll find us on the first floor of the Corn Exchange.", "Location"),
        ("Saturday and Sunday: Closed", "Hours"),
        ("It is a practice providing dentures and emergency care.", "Offering"),
        ("It gives freelancers boards, checklists and a calendar.", "Offering"),
        ("Two brothers launched it in 2021.", "Founded"),
        ("It sells bread and cakes.", "Offering"),
        ("It has a pool, a sauna and two studios.", "Offering"),
        ("It scores 4.6 out of 5.", "Reviews"),
        ("It describes itself as a club for everyone.", "Positioning"),
        ("It is popular with students.", "Customers"),
        ("It offers students a discount.", "Promotions"),
        ("It posts daily on Instagram.", "Channels"),
        ("Parking costs £2 an hour.", "Parking"),
        ("It offers free parking.", "Parking"),
        ("The number 4 tram stops outside.", "Transit"),
        ("It has 900 visitors a day.", "Foot traffic"),
        ("It raised $4 million in 2024.", "Funding"),
        ("It raised $400,000 from friends.", "Funding"),
        ("Its revenue was $850,000 last year.", "Revenue"),
        ("It employs about 40 people.", "Size"),
        ("It opened in 2019.", "Founded"),
    ],
)
def test_words_fit_their_own_column_and_no_other(said, column):
    assert fitting(said) == [column]


@pytest.mark.parametrize(
    "said",
    [
        "It was fined £500.",
        "It spent £20,000 on a refit.",
        "Baristas earn £13 an hour.",
        "Prices may vary.",
        "Yoga classes run at 6pm daily.",
        "We reply within 24 hours.",
        "It is open to children aged 5 to 12.",
        "Its founder was questioned, two people said.",
        "Investors grew wary.",
        "Leave us a review!",
        "It is based on trust.",
        "Free delivery on orders over £25.",
        "Gift cards are available from £10.",
        "Missed appointments are charged at £30.",
        "The phone lines are closed from 1pm to 2pm.",
    ],
)
def test_words_that_only_sound_like_a_column_fit_none(said):
    assert fitting(said) == []


@pytest.mark.parametrize(
    "said",
    [
        "it paid £450,000 for its building in 2019.",
        "it paid 450,000 euros for its building.",
        "it pays its nurses £14 an hour.",
        "it was ordered to pay £3,000.",
        "it received a £50,000 award.",
        "it collected £900 for a shelter.",
        "it was sold for £800,000.",
        "it won £5,000 in a contest.",
        "it makes £200,000 a year.",
        "it faces a £12,000 fine.",
        "it faces a penalty of £12,000.",
        "The new roof cost £20,000.",
    ],
)
def test_money_that_a_firm_pays_or_gets_is_no_price(said):
    assert "Pricing" not in fitting(said)


@pytest.mark.parametrize(
    "said",
    [
        "You pay £30 a month.",
        "A member pays £30 a month.",
        "Boosters are priced at £52.",
        "it raised its fee to £30.",
        "The paid plan is £12 a month.",
        "An iced latte is £3.",
        "it sells iced tea for £3.",
        "Unlimited £45, Advanced £60",
        "A pass is £6 off-peak.",
        "Fees are capped at £90.",
        "it opened in the spring and a visit costs £40.",
        "The day tickets cost £5.",
        "A check-up is included for £20 a month.",
    ],
)
def test_money_that_a_customer_pays_is_a_price(said):
    assert "Pricing" in fitting(said)


def test_a_heading_tells_the_column_of_words_that_do_not():
    assert fitting("9:00–17:00", "Opening hours") == ["Hours"]
    assert fitting("£2 an hour", "Parking") == ["Parking"]
    assert fitting("Flat white 3.60", "Menu") == ["Pricing"]
    assert fitting("Sauna", "Facilities") == ["Offering"]
    assert fitting("A month costs £30.", "Reviews") == ["Pricing"]


def test_the_users_own_columns():
    columns = columns_for("owners", ["prices", "wifi", "latte price", "dog policy", "Prices"])
    assert [column.name for column in columns] == ["Prices", "Wifi", "Latte price", "Dog policy"]
    assert fitting("A latte is £3.", columns=columns) == ["Prices", "Latte price"]
    assert fitting("A bun is £2.", columns=columns) == ["Prices"]
    assert fitting("The latte is good.", columns=columns) == []
    assert fitting("There is free Wi-Fi.", columns=columns) == ["Wifi"]
    assert fitting("Dogs are welcome.", columns=columns) == ["Dog policy"]
    columns = columns_for("owners", ["pets", "delivery"])
    assert fitting("It delivers by petrol scooter.", columns=columns) == ["Delivery"]


def test_a_models_choice_needs_no_cue_but_must_not_be_another_columns():
    table = wifi, hours, parking = columns_for("owners", ["wifi", "hours", "parking"])
    assert may_fill(wifi, "Wireless internet is free.", "", table)
    assert may_fill(hours, "Geöffnet von 7 bis 18 Uhr.", "", table)
    assert not may_fill(wifi, "There is parking behind it.", "", table)
    assert not may_fill(wifi, "A latte is £3.", "", table)
    assert may_fill(parking, "Leave your car in the yard.", "", table)
    assert not may_fill(parking, "It has forty seats.", "", table)
    assert not may_fill(hours, "It is lovely.", "", table)


def test_an_unknown_audience_is_told_the_known_ones():
    with pytest.raises(InputError, match="owners, marketers, location-analysts, investors"):
        columns_for("board")
