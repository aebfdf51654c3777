# ruff: noqa: E501
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.recipes.podcast.numbers import cardinal
from citewell.recipes.podcast.spoken import for_the_ear, without_addresses

CASES = """
$1.2M = one point two million dollars
US$3bn and EUR 400k = three billion US dollars and four hundred thousand euros
a $5 million deal = a five million dollar deal
$3.50, £1.01, €0.99 = three dollars and fifty cents, one pound and one penny, ninety-nine cents
$1 or $12.00 or ¥300 = one dollar or twelve dollars or three hundred yen
$5–10 million = five to ten million dollars
$4.50-$6 = four dollars and fifty cents to six dollars
£1.7m (2024: £1.5m) = one point seven million pounds, against one point five million pounds in twenty twenty-four
5 MWp, 2 MW / 4 MWh = five megawatts peak, two megawatts, four megawatt hours
$20/month = twenty dollars per month
2,000 € = two thousand euros
$0.002 a token = zero point zero zero two dollars a token
-$5 = minus five dollars
10–15% = ten to fifteen percent
between 10-15% = between ten and fifteen percent
12,5 % = twelve point five percent
2.5 pp = two point five percentage points
in 1905, 2005, 1900 and 2014 = in nineteen oh five, two thousand five, nineteen hundred and twenty fourteen
it has 2014 customers = it has two thousand fourteen customers
in 2014 sales rose = in twenty fourteen sales rose
2019–21 = twenty nineteen to twenty twenty-one
from 2019 to 25 km = from twenty nineteen to twenty-five kilometers
the 1990s and the '80s = the nineteen nineties and the eighties
in their 20s = in their twenties
Q3 2025, FY2024 = the third quarter of twenty twenty-five, fiscal year twenty twenty-four
2026-03-01 = March first, twenty twenty-six
on 22 Sept 2020 = on the twenty-second of September, twenty twenty
March 1–3, 2026 = March first to third, twenty twenty-six
25/12/2025 = December twenty-fifth, twenty twenty-five
3/4/2026 = three slash four slash twenty twenty-six
03/04/2025 = three slash four slash twenty twenty-five
in May 5 people left = in May five people left
Mon–Fri 7am–5:30pm = Monday to Friday seven AM to five thirty PM
07:00-18:00 = seven AM to six PM
it shuts at 9 p.m. = it shuts at nine PM.
pi is 3.14 = pi is three point one four
Python 3.10, then 3.14 = Python three point ten, then three point fourteen
v2.0.1 = version two point zero point one
Revenue 3.25 million = Revenue three point two five million
120 km/h at -3 °C = one hundred twenty kilometers per hour at minus three degrees Celsius
1 kg, 2 kWh, 40 m², 6 ft = one kilogram, two kilowatt hours, forty square meters, six feet
the 10-km race = the ten kilometer race
412m long = four hundred twelve meters long
1.2m viewers = one point two million viewers
3M sells 4K screens = three M sells four K screens
12 oz. of milk = twelve ounces of milk
3x faster = three times faster
1 000 000 people = one million people
the 103rd and 20th = the one hundred third and twentieth
2½ hours = two and one half hours
rated 4.5/5, 24/7 = rated four point five out of five, twenty-four seven
1e-5 = one times ten to the power of minus five
Phase III of H100 = Phase three of H one hundred
call 415-555-0123 = call four one five, five five five, zero one two three
call 01632 960123 = call zero one six three two, nine six zero one two three
call (020) 7946 0123 = call zero two zero, seven nine four six, zero one two three
call +44 1632 960123 = call plus four four, one six three two, nine six zero one two three
call 415 555 0123 = call four one five, five five five, zero one two three
a sum of 1 000 000 000 = a sum of one billion
R&D costs ~$5 = R and D costs about five dollars
C++ and C# (e.g. foo_bar()) = C plus plus and C sharp, for example, foo bar
it MUST be < 10 ms = it must be less than ten milliseconds
it is free (see https://example.com/a?b=1). = it is free.
go to www.example.org/x. = go to a web address.
write to ann@example.com = write to an email address
Booking.com grew = Booking dot com grew
say [[ hello ]] **now** = say, hello, now
"""


@pytest.mark.parametrize(("written", "said"), [c.split(" = ") for c in CASES.strip().splitlines()])
def test_it_is_said_as_a_person_would(written, said):
    assert for_the_ear(written) == said[0].upper() + said[1:]


def test_a_version_is_known_from_the_rest_of_the_script():
    assert for_the_ear("In 3.12.", "Python 3.9 is old.") == "In three point twelve."


def test_other_languages_keep_their_digits_and_lose_their_addresses():
    assert without_addresses("Es sind 412 m (https://example.de/a).") == "Es sind 412 m."


def test_large_numbers_skip_their_empty_groups():
    assert cardinal(2_000_000_017_100) == "two trillion seventeen thousand one hundred"


PIECES = (
    "0 1 7 13 30 99 2019 1,400 .5 $ € % - – / : . , m k s th pm to May Q3 v x ( ) [ ] a".split()
)


@given(st.lists(st.sampled_from([*PIECES, " ", " ", " "]), max_size=14).map("".join))
def test_no_digit_or_symbol_is_left(text):
    assert not re.search(r"[\d$€%/\[\]()]", for_the_ear(text))
