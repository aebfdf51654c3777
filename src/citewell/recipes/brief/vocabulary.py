"""English words that are no firm's name, even with a capital, as stems."""

from citewell.evidence.words import stem, terms

LEGAL = "inc ltd llc llp plc gmbh ag co corp corporation company limited".split()

# These stand beside a name in a title without making another name of it: "Visit Pulse Today".
BESIDE = frozenset(
    terms(
        """price pricing plan cost fee rate hour opening times menu review rating home homepage
        welcome contact location address official site website page faq overview profile note
        membership service product feature visit try meet join today however meanwhile yesterday
        now still only fact sheet information info detail ceo founder owner """
        + " ".join(LEGAL)
    )
)

TIERS = frozenset(
    terms("free basic starter standard pro plus premium business team enterprise lite gold")
)

# What a firm may be called in any trade, with the "one" of "the council one".
_FIRMS = """firm company business brand chain franchise provider operator vendor supplier retailer
    startup maker shop store supermarket stall kiosk venue place centre center club cafe café
    restaurant pub hotel clinic practice agency school one"""
FIRMS = frozenset(map(stem, _FIRMS.split()))

_THINGS = """parking customer member guest user client staff reviewer visitor student adult child
    people door revenue funding sale turnover delivery access entry admission ticket class pass
    pros cons verdict summary history story offer facility transport wifi wi fi series range"""
_TIMES = """day month monthly annual year week weekday weekend monday tuesday wednesday thursday
    friday saturday sunday mon tue wed thu fri sat sun january february march april may june july
    august september october november december last next"""
_OPENERS = "open close us find get expect most every no not yes one two three new"

COMMON = BESIDE | TIERS | frozenset(terms(f"{_THINGS} {_TIMES} {_OPENERS}"))
