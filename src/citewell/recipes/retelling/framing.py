"""The words around the facts: titles, headings and questions. Nothing checks these against a
source, so they may bring in nothing of their own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from citewell.checks.grammar import is_negated
from citewell.checks.language import language_of
from citewell.evidence.report import ANALYSIS, AUDIT_KINDS, CONCLUSION, FINDINGS, SUMMARY, Report
from citewell.evidence.sentences import split_prose
from citewell.evidence.text import capitalised, shorten
from citewell.evidence.words import STOP_WORDS, stem, terms, words
from citewell.loop.local.question import topic_of
from citewell.recipes.retelling.public import plain, title_of

USUAL_SECTIONS = (SUMMARY, FINDINGS, ANALYSIS, CONCLUSION)
HEADING_WORDS = 8

# Words with which one can ask for a fact, or take one in, without stating any.
_SMALL_TALK = frozenset(
    terms(
        """absolutely actually again ahead anything answer approach around back background basic
        based basically behind big bit break came case catch change clear come compare concrete
        context cover detail difference different dig done else end even ever evidence exactly
        example explain fact fair far figure find fine first fit found get give go goal going good
        got great happen hear help hmm idea important indeed interesting involve just keep key kind
        know learn less let like limit listener little located long look main make matter mean more
        most move need new next now number often oh okay ok one overall overview part people picture
        place plan point practice question quite really reason remember right say see sense short
        side simple simply sort sound source specific stand start step still stood story sure take
        takeaway talk tell term thank thing think time today together turn understand us use version
        walk want way well whole work worth"""
    )
)
_ASKS = r"(?:who|whose|what|which|when|where|why|how)\b"
_OPEN_QUESTION = re.compile(
    rf"(?:(?:and|so|but|now|then|okay|right|well),? ){{0,2}}(?P<asks>{_ASKS})"
    # What is asked for, as in "how many cars did", is no part of what is assumed.
    r"(?:(?:(?<=how)(?: many| much)?|(?<=what)|(?<=which))(?P<wanted>(?: \w+)?)"
    r"(?= (?:do|does|did|is|are|was|were|has|have) ))?(?P<assumed>[^.!?,;:–—]*)\?",
    re.IGNORECASE,
)
# A question moves these, or has them in the place of a statement's own words.
_MOVED = frozenset("a an the do does did is are was were has have had s it its they their".split())
_NAME = r"[A-ZÀ-Þ][\w'’&-]*(?: [A-ZÀ-Þ&][\w'’&-]*)*"
_WHERE_IS = re.compile(
    rf"\b(?i:where)(?: exactly)?(?: is| are|['’]s| (?:can|do|will) (?:I|you|we|people) find) "
    rf"(?:the )?({_NAME})(?: located| based)?\?"
)
_WHAT_ABOUT = re.compile(rf"(?i:what|how) about (?:the )?({_NAME})['’]s (\w+)\?")
_AT_NAME = re.compile(rf" at (?:the )?({_NAME})")
_REPORTED = re.compile(r"\b(?:may|sa(?:ys?|id)|claim(?:s|ed)?|den(?:y|ies|ied)|if|unless)\b")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_ADDRESS = re.compile(r"\b(?:https?://|www\.)\S+")
_LONGEST_SUBJECT = 140
_LONGEST_PROMPT = 200


@dataclass(frozen=True)
class Subject:
    """What a run is about. Citewell's own phrases are English, and stay out of other languages."""

    text: str
    is_english: bool = True

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？"))

    @property
    def title(self) -> str:
        return capitalised(self.text)


def subject_of(run: Report, told: Sequence[str]) -> Subject:
    """`told` is the text of the run's supported claims."""
    is_english = language_of(" ".join(told)) in (None, "en")
    if run.kind in AUDIT_KINDS:
        # An audit's "question" is a file's name, and its title may be one of the failed claims.
        heading = plain(run.sections[0].title, run.sources)
        cited = next(q.source for c in run.claims() if c.verdict == "supported" for q in c.quotes)
        is_fit = heading not in USUAL_SECTIONS and any(is_safe_heading(heading, [t]) for t in told)
        return Subject(
            heading if is_fit else title_of(run.source(cited)).removeprefix("About "), is_english
        )
    asked = " ".join(_ADDRESS.sub("this page", plain(run.question, run.sources)).split())
    sentences = [asked[start:end] for start, end in split_prose(asked)] or [run.question]
    first = next((s for s in sentences if s.endswith(("?", "？"))), sentences[0])
    if re.match(_ASKS, first, re.IGNORECASE):
        text = first.rstrip(".?") + "?"
    else:
        topic = topic_of(first)
        text = first if topic == first.rstrip("?") else topic
    return Subject(shorten(text, _LONGEST_SUBJECT), is_english)


def is_small_talk(text: str) -> bool:
    return set(terms(text)) <= _SMALL_TALK


def is_safe_heading(heading: str, facts: Iterable[str]) -> bool:
    return 0 < len(heading.split()) <= HEADING_WORDS and _adds_nothing(heading, facts)


def is_safe_question(text: str, facts: Sequence[str]) -> bool:
    """Whether it only asks for these facts. "Did you know that…?" states one, and is refused."""
    pieces = [text[start:end] for start, end in split_prose(text)]
    return (
        0 < len(text) <= _LONGEST_PROMPT
        and all(_assumes_only(piece, facts) for piece in pieces)
        and _adds_nothing(text, facts)
    )


def _assumes_only(sentence: str, facts: Sequence[str]) -> bool:
    """ "Why did X fail?" says that X failed, so one sentence of the facts must say just that."""
    question = _OPEN_QUESTION.fullmatch(sentence)
    if question is None:
        return is_small_talk(sentence) and not sentence.endswith("?")
    if place := _WHERE_IS.fullmatch(sentence, question.start("asks")):
        return any(place[1] in fact for fact in facts)
    sayings = [fact[start:end] for fact in facts for start, end in split_prose(fact)]
    if owned := _WHAT_ABOUT.fullmatch(sentence, question.start("asks")):
        # A sentence with no other name or clause in it has nobody else to give the thing to.
        alone = re.compile(rf"(?:The )?{re.escape(owned[1])}(?:(?! but | and )[^A-Z,;])+")
        if any(alone.fullmatch(s) and owned[2] in words(s) and not is_negated(s) for s in sayings):
            return True
    if _is_assumed_by(question, question["assumed"], sayings):
        return True
    # "At X" may stand first, last or after the subject, and mean the same.
    if (at := _AT_NAME.search(question["assumed"])) is None:
        return False
    there = [rest for said in sayings if (rest := _said_at(at[1], said))]
    return _is_assumed_by(question, question["assumed"].replace(at[0], "", 1), there)


def _said_at(name: str, sentence: str) -> str | None:
    """The rest of a sentence of one clause that is all about this place."""
    named = re.escape(name)
    rest, count = re.subn(rf"^{named}: |\b[Aa]t (?:the )?{named}\b(?! [A-Z]),? ?", "", sentence)
    return (
        rest if count == 1 and not re.search(r"[,;:] | (?:and|but|while|at [A-Z])", rest) else None
    )


def _is_assumed_by(question: re.Match[str], premise: str, sayings: Sequence[str]) -> bool:
    assumed, wanted = words(premise), set(terms(question["wanted"] or ""))
    if question["asks"].lower() in ("what", "how"):
        # "What happened to X?" assumes nothing of X.
        assumed = list(dropwhile(is_small_talk, assumed))
    run = [stem(word) for word in assumed if word not in _MOVED]
    return not run or any(
        wanted <= _SMALL_TALK | set(terms(said)) and _states(said, run) for said in sayings
    )


def _states(sentence: str, run: list[str]) -> bool:
    """Whether it has these stems side by side, and not as in "the deputy of X resigned"."""
    if is_negated(sentence) or _REPORTED.search(sentence):
        return False
    for statement in re.split(r"[:;] ", sentence):
        clauses = [[w for w in words(c) if w not in _MOVED] for c in statement.split(", ")]
        stems, start = [stem(word) for clause in clauses for word in clause], 0
        for clause in clauses:
            plain_words = len(list(takewhile(lambda word: word not in STOP_WORDS, clause)))
            if any(stems[at : at + len(run)] == run for at in range(start, start + plain_words)):
                return True
            start += len(clause)
    return False


def _adds_nothing(text: str, facts: Iterable[str]) -> bool:
    """Every word is the facts' own, and a figure stands after the word that it follows there."""
    known = " ".join(facts)
    placed = (text[: figure.end()].split()[-2:] for figure in _FIGURE.finditer(text))
    return set(terms(text)) <= _SMALL_TALK | set(terms(known)) and all(
        len(pair) == 2 and " ".join(pair).lower() in known.lower() for pair in placed
    )
