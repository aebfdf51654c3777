"""Passages: the few sentences at a time by which text is searched and ranked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import PurePath

from citewell.evidence.sentences import Sentence, sentences
from citewell.evidence.sources import Reading, Source

# A passage ends at the first paragraph break past the soft size, and never passes the hard one.
_SOFT_SIZE = 450
_HARD_SIZE = 1100

_DEFINES = re.compile(r"([^(,;:]{2,80}?)\s*(?:[(,;]| (?:is|was|are|were|refers|means) |是|とは)")
_NUMBERED = re.compile(r"(\w+): ([A-Z-]*\d+)")
# A line such as "port (integer)" or "--force", which names what the next paragraph describes.
_TERM = re.compile(r"([^\s(]{1,50}(?: [^\s(]{1,30}){0,3}?)(?: ?\(.*\)|(?<![.!?:;,。”\"]))$", re.M)
# These head a box within a section, which goes on after it.
_ASIDES = frozenset(("Note", "Tip", "Warning", "Caution", "Important"))
_PRONOUN = re.compile(r"(?:It|This|That|These|Those|There|He|She|They|We|I|In|If|When|For|As)\b")


@dataclass(frozen=True)
class Passage:
    """`subjects` name what it is about: a title or heading above it, or the term it defines."""

    source: Source
    start: int
    end: int
    text: str
    heading: str = ""
    subjects: tuple[str, ...] = ()
    opens_in_code: bool = False

    @property
    def context(self) -> str:
        return ": ".join(dict.fromkeys(filter(None, (self.source.title, self.heading))))

    @property
    def name(self) -> str:
        """Its document's title, or what the document defines if the title is only a file's name."""
        title = self.source.title
        is_untitled = title == PurePath(self.source.uri).stem and self.subjects[:1] == (title,)
        return self.subjects[-1] if is_untitled else title

    @property
    def label(self) -> str:
        """All that a sentence taken from the passage may leave unsaid."""
        return ". ".join([self.context, *(s for s in self.subjects if s not in self.context)])

    @property
    def in_context(self) -> str:
        return f"{self.context}. {self.text}"

    @property
    def key(self) -> tuple[str, int]:
        return self.source.uri, self.start


def split_passages(reading: Reading) -> list[Passage]:
    return list(each_passage(reading))


def each_passage(reading: Reading) -> Iterator[Passage]:
    """One at a time, for a text that may be very large."""
    text, source = reading.snapshot.text, reading.source
    is_first = True
    for heading, topics, group in _groups(text):
        start, end = group[0].start, group[-1].end
        subjects = [source.title, _defined_in(text[start : group[0].end])] if is_first else []
        distinct = tuple(dict.fromkeys(filter(None, [*subjects, *topics])))
        in_code = group[0].kind == "code"
        yield Passage(source, start, end, text[start:end], heading, distinct, in_code)
        is_first = False
    if is_first and text.strip():
        end = min(len(text), _HARD_SIZE)
        yield Passage(source, 0, end, text[:end])


def _groups(text: str) -> Iterator[tuple[str, list[str], list[Sentence]]]:
    """Each passage's heading, the heading and term that it is the first under, and its pieces."""
    heading = ""
    topics: list[str] = []
    group: list[Sentence] = []
    for sentence, following in pairwise(chain(sentences(text), [None])):
        assert sentence
        term = _term(text, sentence, following)
        if group and (sentence.kind == "heading" or term or _is_full(text, group, sentence)):
            yield heading, topics, group
            topics, group = [], []
        if sentence.kind != "heading":
            topics += [term] if term else []
            group.append(sentence)
        elif (title := text[sentence.start : sentence.end]) not in _ASIDES:
            heading, topics = title, [title]
    if group:
        yield heading, topics, group


def _term(text: str, line: Sentence, following: Sentence | None) -> str | None:
    """What an entry of a manual or glossary is on, if this line opens one."""
    if line.kind != "prose" or following is None or following.kind != "prose":
        return None
    is_alone = text[line.end] == "\n" and (line.start == 0 or text[line.start - 1] == "\n")
    if not is_alone or text[following.end - 1] != ".":
        return None
    match = _TERM.match(text, line.start, line.end)
    return match[1] if match else None


def _is_full(text: str, group: list[Sentence], following: Sentence) -> bool:
    first, last = group[0], group[-1]
    if following.end - first.start > _HARD_SIZE:
        return True
    if last.end - first.start < _SOFT_SIZE:
        return False
    gap = text[last.end : following.start]
    at_break = "\n\n" in gap or ("\n" in gap and following.kind == "row")
    return at_break and text[last.end - 1] != ":"


def _defined_in(sentence: str) -> str:
    """The subject of an opening such as "Orlex is a maker of pumps" or "Ticket: 412"."""
    if numbered := _NUMBERED.fullmatch(sentence):
        return f"{numbered[1]} {numbered[2]}"
    match = _DEFINES.match(sentence)
    if match is None or _PRONOUN.match(sentence) or len(match[1].split()) > 10:
        return ""
    return match[1].strip('"“” ')
