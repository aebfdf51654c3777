"""Lays the points out as a conversation. The words that code adds here state no fact."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby

from citewell.evidence.sources import Source
from citewell.evidence.words import terms
from citewell.recipes.podcast.spoken import for_the_ear
from citewell.recipes.retelling.material import Material
from citewell.recipes.retelling.points import Point, is_disputed
from citewell.recipes.retelling.public import address_of, as_sentence, title_of
from citewell.web.addresses import host_of

HOSTS = ("Host A", "Host B")
# Of the default voices, pauses included.
WORDS_A_MINUTE = 155

_FOLLOW_UPS = (
    "What else stood out?",
    "Okay. What's next?",
    "Is there more?",
    "What else should people know?",
    "Go on.",
    "And what else did you find?",
)
_NEW_TOPICS = (
    "Let's turn to {topic}.",
    "Next up: {topic}. What did you find?",
    "And what about {topic}?",
    "That brings us to {topic}.",
)
_COMPARISONS = ("How do they compare on {topic}?", "And on {topic}?", "What about {topic}?")
_CREDITS = ("This is from {source}.", "Here's how {source} puts it.", "Now from {source}.")
_ANSWER_WORDS = 55
_SPOKEN_TITLE_WORDS = 9


@dataclass(frozen=True)
class Turn:
    speaker: str
    text: str


@dataclass(frozen=True)
class Exchange:
    """One host asks and the other answers. With no `question`, code finds one."""

    answer: tuple[Point, ...]
    question: str = ""


@dataclass(frozen=True)
class Outline:
    exchanges: tuple[Exchange, ...]
    hook: Point | None = None
    takeaway: Point | None = None

    @property
    def points(self) -> list[Point]:
        answers = (point for exchange in self.exchanges for point in exchange.answer)
        return list(dict.fromkeys(filter(None, (self.hook, *answers, self.takeaway))))


def exchanges_of(points: Sequence[Point]) -> tuple[Exchange, ...]:
    """Neighbours on one topic make one answer, for as long as it stays easy to follow."""
    answers: list[list[Point]] = []
    for _, same in groupby(points, key=lambda point: (point.rank, point.topic)):
        answers.append([])
        for point in same:
            length = sum(len(p.text.split()) for p in (*answers[-1], point))
            if answers[-1] and length > _ANSWER_WORDS:
                answers.append([])
            answers[-1].append(point)
    return tuple(Exchange(tuple(answer)) for answer in answers)


def turns_of(outline: Outline, material: Material) -> list[Turn]:
    """The script as it is spoken."""
    is_english = material.subject.is_english
    lines = _Conversation(outline, material).lines() if is_english else _reading(outline, material)
    by_host = groupby(lines, key=lambda line: line[0])
    said = [(host, " ".join(for_the_ear(t, is_english) for _, t in own)) for host, own in by_host]
    return [Turn(HOSTS[host], text.strip()) for host, text in said if text.strip()]


def minutes_of(turns: Sequence[Turn]) -> float:
    # Two characters of a script without spaces take about as long as a word.
    words = sum(
        len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff-]+", t.text)) for t in turns
    )
    return words / WORDS_A_MINUTE


def _reading(outline: Outline, material: Material) -> Iterator[tuple[int, str]]:
    """In a language that code has no phrases for, the hosts tell the points in turns."""
    yield 0, as_sentence(material.subject.title)
    for place, point in enumerate(outline.points, 1):
        yield place % 2, as_sentence(point.labelled)


class _Conversation:
    def __init__(self, outline: Outline, material: Material) -> None:
        self._outline = outline
        self._material = material
        self._follow_ups, self._new_topics = cycle(_FOLLOW_UPS), cycle(_NEW_TOPICS)
        self._comparisons, self._credits = cycle(_COMPARISONS), cycle(_CREDITS)
        self._introduced: list[str] = []
        self._label = ""

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each with its host. The hosts change roles with the topic."""
        asker, topic = 0, ""
        yield from self._opening()
        for place, exchange in enumerate(self._outline.exchanges):
            first = exchange.answer[0]
            is_new = first.topic not in ("", topic)
            question = exchange.question or self._question(first, is_new, is_first=not place)
            yield asker, question
            yield 1 - asker, " ".join(map(self._told, exchange.answer))
            topic = first.topic
            if place % 3 == 2 and place < len(self._outline.exchanges) - 1:
                asker = 1 - asker
        yield from self._close(asker)

    def _opening(self) -> Iterator[tuple[int, str]]:
        subject, hook = self._material.subject, self._outline.hook
        today = "Today's question" if subject.is_question else "Today's subject"
        announcement = f"{today}: {as_sentence(subject.text)}"
        count = len(self._material.sources_of(self._outline.points))
        origin = f"Everything you'll hear comes from {count} source{'s' * (count > 1)}."
        if hook:
            yield 1, f"Here's something to start with. {self._told(hook)}"
            yield 0, f"Welcome to the show. {announcement} {origin}"
        else:
            yield 0, announcement
            yield 1, f"Welcome to the show. {origin}"

    def _question(self, point: Point, is_new_topic: bool, is_first: bool) -> str:
        if is_new_topic:
            phrases = self._comparisons if point.claims[0].cell else self._new_topics
            return next(phrases).format(topic=_in_a_sentence(point.topic, self._material))
        if is_first:
            asks = self._material.subject.is_question
            return "So, what did you find?" if asks else "So, what's the big picture?"
        return next(self._follow_ups)

    def _told(self, point: Point) -> str:
        """A source's own words are credited to it, since a listener sees no quotation marks."""
        credit, label = "", point.label
        if point.is_quoted and not point.claims[0].cell:
            [source] = self._material.sources_of([point])[:1]
            credit = self._credit(source)
            label = "" if set(terms(label)) <= set(terms(_spoken_name(source))) else label
            label = "" if label == self._label and not credit else label
            self._label = point.label
            label = label and f"On {_in_a_sentence(label, self._material)}"
        text = as_sentence(f"{label}: {point.text}" if label else point.text)
        doubt = "The sources disagree on that." if is_disputed(point, self._material.run) else ""
        return " ".join(filter(None, (credit, text, doubt)))

    def _credit(self, source: Source) -> str:
        if self._introduced[-1:] == [source.id]:
            return ""
        phrase = "Back to {source}." if source.id in self._introduced else next(self._credits)
        self._introduced.append(source.id)
        return phrase.format(source=_spoken_name(source))

    def _close(self, asker: int) -> Iterator[tuple[int, str]]:
        if takeaway := self._outline.takeaway:
            yield asker, "Before we go, what's the one thing to remember?"
            yield 1 - asker, as_sentence(takeaway.labelled)
        if self._material.run.status == "partial":
            yield asker, "That's not the whole story: the research left some questions open."
        yield asker, "That's it for today. You'll find the sources in the show notes."
        yield 1 - asker, "Thanks for listening."


def _spoken_name(source: Source) -> str:
    """Its title, less the site's name after it. A long one is too much for the ear."""
    title = title_of(source)
    name = re.split(r" [|·–—-] ", title)[0].rstrip(".?!:")
    if len(name.split()) > _SPOKEN_TITLE_WORDS:
        name = name.partition(": ")[0]
    address = address_of(source)
    if len(name.split()) > _SPOKEN_TITLE_WORDS or (address and title == host_of(address)):
        return "a page in the show notes" if address else "a document in the show notes"
    return f"“{name}”" if address else f"the “{name}” document"


def _in_a_sentence(heading: str, material: Material) -> str:
    """Without the capital that it has only for opening a line."""
    first, *rest = heading.rstrip(".:?").split(" ")
    is_name = any(f" {first}" in point.text for point in material.points)
    is_plain = first[1:].islower() and not is_name and all(word.islower() for word in rest)
    return " ".join([first.lower() if is_plain else first, *rest])
