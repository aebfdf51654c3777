"""Opportunities and risks: what a competitor's weak and strong points mean for the reader."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from citewell.checks.checker import Checker
from citewell.checks.comparatives import compares
from citewell.checks.comparison import check_comparison
from citewell.checks.figures import find_figures
from citewell.evidence.claims import Check, Claim
from citewell.evidence.words import terms
from citewell.loop.model.asker import Asker, Task
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.lines import Line, Place, Sentence, sentence_lines
from citewell.loop.model.opinion import second_opinion
from citewell.loop.model.quotebook import Quotebook, in_turns
from citewell.loop.model.vetting import Vetter, may_stay, refused
from citewell.loop.model.wording import novelties
from citewell.recipes.brief.clauses import is_of_stranger
from citewell.recipes.brief.dossier import Dossier, Extracts, quoted
from citewell.recipes.brief.facts import Fact
from citewell.recipes.brief.market import Market
from citewell.recipes.brief.names import Names
from citewell.recipes.brief.premises import statements_in

OPPORTUNITIES = "Opportunities"
RISKS = "Risks"
MOST_POINTS = 5

# A competitor's weak point is an opening, and its strength or its next move a threat.
_SIGNS = {
    OPPORTUNITIES: re.compile(
        r"\b(?:complain\w*|criticis\w+|criticiz\w+|overpriced|crowded|cramped|understaffed|outages?|"
        r"slow service|long (?:queues?|waits?|lines)|waiting list|la(?:id|ys?) off|layoffs|lacks|"
        r"(?:closed|shut) (?:on|at|every) \w+(?:day|end)s?|(?:will|to) close|closing down|"
        r"(?:has|have|offers?|there is|there are) no "
        r"(?!plans|contract|\w* ?(?:fee|charge|complaint))|"
        r"(?:does|do)(?: not|n.t) (?:offer|have|serve|sell|accept|deliver|open|support)|"
        r"(?:raised|increased|put up) (?:its|their|our) (?:\w+ )?(?:prices|fees)|cash only)",
        re.IGNORECASE,
    ),
    RISKS: re.compile(
        r"\b(?:(?:plans? to|will|is to|about to) (?:open|launch|expand|add)|expan(?:ding|ded|sion)|"
        r"(?:second|third|new) (?:shop|store|branch|location|site|outlet)|raised (?:[$€£]|\d)|"
        r"(?:cut|lowered|dropped) (?:its|their|our) (?:\w+ )?(?:prices|fees)|acquired|"
        r"won (?:the|an?) (?:\S+ ){0,5}(?:award|prize)|voted (?:the )?best|market leader|"
        r"(?:revenue|sales|membership) (?:grew|rose|doubled))",
        re.IGNORECASE,
    ),
}
_DENIED = re.compile(r"(?:\b(?:no|not|never|few|rarely|without|nobody)|n.t) (?:\w+ ){0,2}$", re.I)

_SYSTEM = """You finish a competitor brief. You are shown checked facts about the competitors, \
each with its id in square brackets. Reply with JSON: up to five opportunities and up to five \
risks for the reader, the weightiest first.

- text: one sentence that names the competitor, gives the fact in its own terms, and then after \
", so" says what follows for the reader. Add no fact, figure, name or address of your own. Put a \
figure after the name of the competitor whose figure it is.
- quote_ids: the ids of all the facts that it rests on.

That something is not among the facts does not mean that a competitor lacks it. Give no advice \
that would hold in any market. Fewer points are better than weak ones."""

_AT = re.compile(r"(?: (?:a|an|per) \w+)? at ")
_REASONING = Check("inference", "passed", "the writer's own reasoning from the quotes")

_JOB = "What opportunities and risks follow from these facts?"
_INSTEAD = "Opportunities and risks were not worked out by the language model."
_PROMPT_TOKENS = 5000
_REPLY_TOKENS = 1500


@dataclass(frozen=True)
class Point:
    text: str
    quote_ids: list[str]


@dataclass(frozen=True)
class Outlook:
    opportunities: list[Point]
    risks: list[Point]


def signs_in(dossiers: Sequence[Dossier]) -> dict[str, list[Fact]]:
    """The facts whose words tell of a weak point or of a threat, each competitor's in turn."""

    def tells(sign: re.Pattern[str], fact: Fact) -> bool:
        match = sign.search(fact.said)
        return match is not None and not _DENIED.search(fact.said[: match.start()])

    return {
        title: in_turns([[fact for fact in d.facts if tells(sign, fact)] for d in dossiers])
        for title, sign in _SIGNS.items()
    }


def quoted_points(facts: Sequence[Fact], names: Names) -> list[Claim]:
    """With no model, the reader gets the evidence and draws the conclusion."""
    distinct = {(fact.competitor, fact.text): fact for fact in facts}.values()
    return [
        replace(quoted([f]), text=f.text if names.sole(f.text) else f"{f.competitor}: {f.text}")
        for f in list(distinct)[:MOST_POINTS]
    ]


@dataclass(frozen=True)
class Adviser:
    """What it writes is reasoning, and is shown as such with the quotes that it rests on."""

    market: Market
    names: Names
    asker: Asker
    fallback: Fallback
    checker: Checker

    async def points(self, facts: Sequence[Fact]) -> dict[str, list[Claim]]:
        """The claims under each title, whatever their verdicts."""
        extracts = Extracts(facts)
        book = Quotebook(extracts.notes)
        about = self.market.about
        task = Task("outlook", _SYSTEM, about, _JOB, Outlook, _PROMPT_TOKENS, _REPLY_TOKENS)
        reply = await self.fallback.attempt(_INSTEAD, partial(self.asker.ask, task, book.items()))
        lists = {OPPORTUNITIES: reply.opportunities, RISKS: reply.risks} if reply else {}
        judge = partial(self._judged, Vetter(self.checker, book, extracts.reading, about))
        by_id = dict(zip(book.notes, facts, strict=True))
        judged: list[tuple[str, Claim, list[Claim]]] = []
        for title, points in lists.items():
            sentences = [Sentence(p.text, p.quote_ids, True) for p in points[:MOST_POINTS]]
            for line in sentence_lines(sentences, Place(title)):
                if self.asker.model.budget.seconds_left(closing=True) != 0:
                    cited = {name: by_id[name] for name in book.known(line.quotes)}
                    judged.append((title, *await asyncio.to_thread(judge, line, cited)))
        # The writer may stand in for a missing entailment model, but may not overrule one.
        unchecked = [p for _, _, premises in judged for p in premises if p.verdict == "unchecked"]
        sources = [reading.source for reading in extracts.readings.values()]
        settled = iter(await second_opinion(unchecked, sources, self.asker))
        claims: dict[str, list[Claim]] = {title: [] for title in lists}
        for title, claim, premises in judged:
            checked = [next(settled) if p.verdict == "unchecked" else p for p in premises]
            claims[title].append(_concluded(claim, checked))
        return claims

    def _judged(
        self, vetter: Vetter, line: Line, cited: dict[str, Fact]
    ) -> tuple[Claim, list[Claim]]:
        """The point as reasoning and, if it may stay as that, each thing that it states."""
        facts = list(cited.values())
        grounds = [Claim(text=f"{fact.competitor}: {fact.text}") for fact in facts]
        market = [Claim(text=self.market.title)] if grounds else []
        claim = vetter.inference(vetter.claim(line), [*grounds, *market])
        if may_stay(claim) and (fault := self._misplaced(line.text, facts)):
            claim = refused(claim, "subject", fault)
        claim = claim.with_quotes(quote for fact in facts for quote in fact.quotes)
        known = set(terms(" ".join(fact.text for fact in facts)))
        stated = statements_in(line.text, self.names, known) if may_stay(claim) else []
        return claim, [self._premise(vetter, line, text, cited) for text in stated]

    def _premise(self, vetter: Vetter, line: Line, text: str, cited: dict[str, Fact]) -> Claim:
        """One firm's quotes must not back what is said of another."""
        named = {m.competitor for m in self.names.mentions(text) or self.names.mentions(line.text)}
        own = {name: fact for name, fact in cited.items() if not named or fact.competitor in named}
        premise = vetter.claim(replace(line, text=text, quotes=tuple(own)))
        if compares(text):
            return _weighed(premise, list(own.values()))
        # Only a figure beside each name, which `_misplaced` has traced, shows whose a fact is.
        if len(named) > max(1, len(find_figures(text))):
            return refused(premise, "subject", "it says one thing of several firms")
        return premise

    def _misplaced(self, text: str, facts: list[Fact]) -> str | None:
        """Says so if the text gives one firm what its quotes say of another."""
        mentions = self.names.mentions(text)
        for mention in mentions:
            if mention.is_lookalike or all(f.competitor != mention.competitor for f in facts):
                return f"none of its quotes is about {text[mention.start : mention.end]}"
        if is_of_stranger(text, self.names):
            return "it speaks of a firm that none of its quotes is about"
        for figure in find_figures(text):
            # But for "£45 at Pulse", a figure is the last firm's before it, or the first's after.
            placed = [m for m in mentions if _AT.fullmatch(text[figure.end : m.start])]
            earlier = [mention for mention in mentions if mention.end <= figure.start]
            for owner in placed or earlier[-1:] or mentions[:1]:
                own = [fact.text for fact in facts if fact.competitor == owner.competitor]
                if figure.text in novelties(text, own):
                    return f"no quote gives {figure.text} for {owner.competitor}"
        return None


def _weighed(premise: Claim, facts: Sequence[Fact]) -> Claim:
    """Figures decide who is cheaper, since the entailment model cannot tell which is larger."""
    if finding := check_comparison(premise.text, list(Extracts(facts).readings.values())):
        return premise.with_checks([finding.check])
    if any(compares(fact.text) for fact in facts) and len({f.competitor for f in facts}) == 1:
        return premise
    return refused(premise, "comparison", "no figures in its quotes bear out the comparison")


def _concluded(claim: Claim, premises: Sequence[Claim]) -> Claim:
    if doubted := [premise for premise in premises if premise.verdict != "supported"]:
        return refused(claim, "premise", f"what it states is in doubt: {doubted[0].reason}")
    if not may_stay(claim):
        return claim
    # That a fact is a risk is a judgement, even where the quotes have every word of it.
    return replace(claim, verdict="inference", reason=_REASONING.reason, checks=(_REASONING,))
