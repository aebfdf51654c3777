"""Lays the points out as a conversation. The words that code adds here state no fact."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby

from citewell.recipes.podcast.narrator import Narrator
from citewell.recipes.podcast.spoken import for_the_ear, without_addresses
from citewell.recipes.retelling.material import Material
from citewell.recipes.retelling.points import Point
from citewell.recipes.retelling.public import as_sentence

HOSTS = ("Host A", "Host B")
# Of the default voices, pauses included.
WORDS_A_MINUTE = 145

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
_ANSWER_WORDS = 55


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
    for _, same in groupby(points, key=lambda point: point.topic or point.rank):
        answers.append([])
        for point in same:
            length = sum(len(p.text.split()) for p in (*answers[-1], point))
            # A listener would take "On Fleet:" to cover the rest of the answer.
            leaves_label = not point.label and any(
                p.label != p.topic and p.label for p in answers[-1]
            )
            if answers[-1] and (length > _ANSWER_WORDS or leaves_label):
                answers.append([])
            answers[-1].append(point)
    return tuple(Exchange(tuple(answer)) for answer in answers)


def turns_of(outline: Outline, material: Material) -> list[Turn]:
    """The script as it is spoken."""
    if material.subject.is_english:
        written = list(_Conversation(outline, material).lines())
        whole = " ".join(text for _, text in written)
        lines = [(host, for_the_ear(text, whole)) for host, text in written]
    else:
        lines = [(host, without_addresses(text)) for host, text in _reading(outline, material)]
    by_host = groupby(lines, key=lambda line: line[0])
    return [Turn(HOSTS[host], " ".join(text for _, text in own)) for host, own in by_host]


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
        self._comparisons = cycle(_COMPARISONS)
        self._narrator = Narrator(material)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each with its host. The hosts change roles at every second new topic."""
        asker, topics = 1, [""]
        yield from self._opening()
        for place, exchange in enumerate(self._outline.exchanges):
            first = exchange.answer[0]
            if is_new := first.topic not in ("", topics[-1]):
                topics.append(first.topic)
                asker = 1 - asker if len(topics) % 2 and place else asker
            yield asker, exchange.question or self._question(first, is_new, is_first=not place)
            yield 1 - asker, " ".join(map(self._narrator.tell, exchange.answer))
        yield from self._close(asker)

    def _opening(self) -> Iterator[tuple[int, str]]:
        subject, hook = self._material.subject, self._outline.hook
        today = "Today's question" if subject.is_question else "Today's subject"
        announcement = f"{today}: {as_sentence(subject.text)}"
        count = len(self._material.sources_of(self._outline.points))
        origin = f"The facts you'll hear come from {count} source{'s' * (count > 1)}."
        if hook:
            yield 0, f"Here's something to start with. {self._narrator.tell(hook)}"
            yield 1, f"And with that, welcome to the show. {announcement} {origin}"
        else:
            yield 0, f"Welcome to the show. {announcement} {origin}"

    def _question(self, point: Point, is_new_topic: bool, is_first: bool) -> str:
        if is_new_topic and point.is_cell:
            return next(self._comparisons).format(topic=point.topic.lower())
        if is_new_topic:
            return next(self._new_topics).format(topic=self._narrator.announce(point.topic))
        if is_first:
            asks = self._material.subject.is_question
            return "So, what did you find?" if asks else "So, what's the big picture?"
        return next(self._follow_ups)

    def _close(self, asker: int) -> Iterator[tuple[int, str]]:
        if takeaway := self._outline.takeaway:
            yield asker, "Before we go, what's the one thing to remember?"
            yield 1 - asker, self._narrator.tell(takeaway)
        if self._material.run.status == "partial":
            yield asker, "That's not the whole story: the research left some questions open."
        yield asker, "That's it for today. You'll find the sources in the show notes."
        yield 1 - asker, "Thanks for listening."
