"""Says a point so that a listener, who sees no quotation marks, knows whose words these are."""

import re
from itertools import cycle

from citewell.evidence.sources import Source
from citewell.evidence.words import STOP_WORDS, terms
from citewell.recipes.retelling.material import Material
from citewell.recipes.retelling.points import Point, is_disputed, leans_back
from citewell.recipes.retelling.public import as_sentence, is_sentence, public_address, title_of
from citewell.web.addresses import host_of

_CREDITS = ("According to {},", "Here's how {} puts it:", "This is from {}:")
_SPEAKS_OF_ITSELF = re.compile(r"\b(?:[Ww]e|[Oo]ur|I (?:am|have|think|was)|[Mm]y|[Tt]his [A-Z])")
_TAKES_THE = ("rationale", "motivation", "background", "history", "specification", "results")
_SPOKEN_TITLE_WORDS = 12
_TOPIC_WORDS = 4


class Narrator:
    """It remembers what has been said, so that a source is not named over and over."""

    def __init__(self, material: Material) -> None:
        self._material = material
        self._everything = " ".join(point.text for point in material.points)
        self._credits = cycle(_CREDITS)
        self._credited: list[str] = []
        self._source = self._label = ""

    def tell(self, point: Point) -> str:
        if point.is_cell:
            text = point.text if point.label in point.text else f"For {point.labelled}"
        else:
            text = self._quoted(point) if point.is_quoted else point.labelled
        doubt = " The sources disagree on that." * is_disputed(point, self._material.run)
        return as_sentence(text) + doubt

    def announce(self, topic: str) -> str:
        """Its name, which the answer then need not repeat."""
        self._label = topic
        return self._name(topic)

    def _name(self, heading: str) -> str:
        """A heading as it stands in a sentence."""
        heading = heading.rstrip(".:?")
        has_article = re.search(rf"\b[Tt]he {re.escape(heading.lower())}\b", self._everything)
        if has_article or heading.lower() in _TAKES_THE:
            return f"the {heading.lower()}"
        return self._continuing(heading) if heading[1:].islower() else heading

    def _quoted(self, point: Point) -> str:
        source = self._material.sources_of([point])[0]
        name = _spoken_name(source, point.label)
        label = "" if set(terms(point.label)) <= set(terms(name)) else point.label
        about = self._about(label) if label and label != self._label else ""
        self._label = label
        leans_on_name = point.title or point.label != label or _SPEAKS_OF_ITSELF.search(point.text)
        was_just_named = source.id == self._source == "".join(self._credited[-1:])
        self._source = source.id
        if was_just_named if leans_on_name else source.id in self._credited:
            return f"{about}: {point.text}" if about else point.text
        self._credited.append(source.id)
        if about or leans_back(point.text):
            return f"From {', '.join(filter(None, (name, about)))}: {point.text}"
        credit = next(self._credits).format(name)
        return f"{credit} {self._continuing(point.text) if credit.endswith(',') else point.text}"

    def _about(self, label: str) -> str:
        is_short = len(label.split()) <= _TOPIC_WORDS
        return f"on {self._name(label)}" if is_short else f"under the heading “{label}”"

    def _continuing(self, text: str) -> str:
        """Without a capital that it has only for opening a line. A name keeps its own."""
        first = text.split(" ", 1)[0].rstrip(",")
        everything = self._everything
        is_name = first == "I" or re.search(rf"[a-z,] {re.escape(first)}\b", everything)
        is_word = first.lower() in STOP_WORDS or f" {first.lower()}" in everything
        is_phrase = " " in text and text[1:].islower() and not is_sentence(text)
        is_plain = first.istitle() and not is_name and (is_word or is_phrase)
        return text[0].lower() + text[1:] if is_plain else text


def _spoken_name(source: Source, label: str) -> str:
    """Its title, less the site's name after it. A long one is too much for the ear."""
    title, address = title_of(source), public_address(source)
    # A file with no title has only its own name, and the label may be the line that it opens with.
    if not address and title.islower() and set(terms(title)) < set(terms(label)):
        title = label
    name = re.split(r" [|·–—-] ", title)[0].rstrip(".?!:")
    if len(name.split()) > _SPOKEN_TITLE_WORDS:
        name = name.partition(": ")[0]
    if len(name.split()) > _SPOKEN_TITLE_WORDS or (address and title == host_of(address)):
        return "a page in the show notes" if address else "a document in the show notes"
    return f"“{name}”" if address else f"the document “{name}”"
