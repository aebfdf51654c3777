"""Tells what a guideline says about its subject from what it says about the writing."""

import re

from citewell.recipes.audit.links import ADDRESS
from citewell.recipes.folder.mentions import FILE_NAME

_PIECE = r"(?:article|lesson|post|essay|piece|report|chapter|story|section|blog post)"
_OUTLINE = re.compile(
    rf"(?i)(?:(?:the|{_PIECE}|suggested|proposed|rough|detailed|content) )*"
    rf"(?:outline|structure|sections|(?:table of )?contents|gliederung|esquema)"
    rf"(?: of the {_PIECE})?\W*"
)
_SOURCE_LIST = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:sources?|references?|links?|resources|reading|materials?|files|videos"
    r"|bibliography|attachments|repos(?:itories)?|code|notes|quellen|fuentes)"
    r"(?: (?:and|&|to) \w+)?\W*"
)
_ABOUT_WRITING = re.compile(
    rf"(?i)(?:(?:the|target|intended|expected|writing|working|global|{_PIECE}) )*"
    r"(?:audience|readers?|tone|voice|style|length|word count|format(?:ting)?|deadline|due|author"
    r"|title|topic|keywords|seo|point of view|instructions|guidelines?|call to action|to-?do"
    rf"|(?:context|goal|purpose|scope|length) of (?:the|this) {_PIECE}|who (?:it|this) is for)"
    r"(?: (?:and|&) \w+)? ?(?:[:：].*|\W*)"
)
_DIRECTION = re.compile(
    r"(?i)^(?:keep (?:it|this|the)|avoid|do not|don['’]t|use (?:an? |the )?\w+ (?:tone|voice|style)"
    r"|(?:that|this|it) (?:is|was)|aim for"
    r"|transition|write (?:in|for)|(?:add|include|insert) an? (?:image|diagram|figure))\b"
    r"|\b(?:code (?:snippet|example|cell)s?|th(?:is|ese) guidelines?)\b"
    r"|^\W*(?:\w+ ){0,3}[\d,–-]+ words\W*$"
)
_TITLE_PREFIX = re.compile(
    rf"(?i)^(?:(?:{_PIECE}|writing|research) )?(?:guidelines?|brief|outline)"
    r"(?:\W*$| ?[:–—-] ?| for | on )"
)
_STATED_TITLE = re.compile(rf"(?i)(?:working |{_PIECE} )?(?:title|topic|subject)[:：] ?(.+)")
_NUMBER = re.compile(
    r"(?i)^(?:(?:section|part|chapter) \w{1,4}(?: ?[-–—:.]|$)|\d{1,2}(?:\.\d{1,2})*[.):]) *"
)
_WORD_COUNT = re.compile(r"(?i) ?[(\[][^()\[\]]*\d+ words[)\]]")
_FRAME = r"(?:introduction|intro|overview|opening|hook|background)"
_OPENING = re.compile(rf"(?i){_FRAME}\W*")
_NO_SUBJECT = re.compile(
    rf"(?i)^(?:{_FRAME}|conclusions?|summary|wrap.up|closing|(?:key )?takeaways|final thoughts)"
    r"(?:\W*$| ?[:–—-] )"
)
_PATH = r"""["“'][^"“”']*\.\w{1,5}["”']|\S+/\S+\.[a-z]{1,5}\b"""
_REFERENCE = rf"(?:<[^<>\s]+>|{ADDRESS}|{_PATH}|{FILE_NAME})"
_HAS_REFERENCE = re.compile(rf"(?<!\S)[(\[]?{_REFERENCE}")
_IN_BRACKETS = re.compile(r" ?\([^()]*\)")
_POINTER = re.compile(
    rf"(?i),?(?: (?:see|as in|in|from|at|using|per|with|and|or))?(?:^| |(?=“|http)){_REFERENCE}"
)
_POINTS_AT_SOURCE = re.compile(
    r"(?i)(?:also )?(?:see|use|read|watch|cite|refer|draw on|start from|check|source|base|my|our)\b"
)
_INSTRUCTION = re.compile(
    rf"(?i)^(?:(?:please|then|first|next|finally|also|briefly|(?:we|i|you|this {_PIECE})"
    r" (?:will|should|must|want to|need to)),? )*"
    r"(?:explain|list|describe|discuss|cover|show|introduce|mention|summari[sz]e|outline|present|give"
    r"|highlight|explore|define|talk about|(?:start|open|begin|end|close) (?:with|by \w+ing)"
    rf"|walk through|include|find(?: out)?|write (?:an? \w+ |an? {_PIECE} )?(?:about|on)) "
    r"(?!of\b)"
)


def is_outline(title: str) -> bool:
    return bool(_OUTLINE.fullmatch(unnumbered(title)))


def is_source_list(title: str) -> bool:
    return bool(_SOURCE_LIST.fullmatch(unnumbered(title)))


def is_about_writing(text: str) -> bool:
    return bool(_ABOUT_WRITING.fullmatch(unnumbered(text)))


def is_opening(title: str) -> bool:
    return bool(_OPENING.fullmatch(unnumbered(title)))


def has_reference(text: str) -> bool:
    return bool(_HAS_REFERENCE.search(text))


def bare_title(heading: str) -> str:
    """Without "Guideline:" and the like. Empty if that is all there is."""
    return stated_title(heading) or _TITLE_PREFIX.sub("", without_references(heading))


def stated_title(text: str) -> str:
    stated = _STATED_TITLE.fullmatch(text)
    return without_references(stated[1]).strip('"“”. ') if stated else ""


def section_number(title: str) -> int | None:
    numbered = re.match(r"(?i)(?:section|part|chapter) (\d{1,2})\b", title)
    return int(numbered[1]) if numbered else None


def is_vague(subject: str) -> bool:
    """As "How it works" is, which adds nothing to a query."""
    return bool(re.search(r"(?i)^(?:how|why|what)\b.*\b(?:it|they|this)\b", subject))


def unnumbered(title: str) -> str:
    return _NUMBER.sub("", title)


def subject_of(title: str) -> str:
    """What a section's title says it is about. "Introduction" says nothing."""
    return point_of(_NO_SUBJECT.sub("", unnumbered(title)))


def point_of(sentence: str) -> str:
    """What a sentence asks to have found out. Empty if it only directs the writer."""
    sentence = _without_asides(sentence)
    if has_reference(sentence) and _POINTS_AT_SOURCE.match(sentence):
        return ""
    if _DIRECTION.search(sentence) or is_about_writing(sentence):
        return ""
    return _INSTRUCTION.sub("", without_references(sentence)).strip(" .:;,。")


def without_references(text: str) -> str:
    return _POINTER.sub("", _without_asides(text)).strip()


def _without_asides(text: str) -> str:
    text = _WORD_COUNT.sub("", text)
    return _IN_BRACKETS.sub(lambda aside: "" if has_reference(aside[0]) else aside[0], text)
