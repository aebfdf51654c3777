"""What the names and the cells of a column say about whether it holds questions."""

import re
from collections.abc import Sequence

from citewell.errors import UnreadableError

_QUESTION = (
    r"questions?|fragen?|preguntas?|perguntas?|domand[ae]|vraag|vragen|fråg(?:a|or)|spør[gs]+mål"
    r"|pytani[ae]|otázk[ay]|kysymys|soru|вопросы?|питання|ερώτηση|问题|問題|質問|질문|câu hỏi"
)
_TOPIC = r"quer(?:y|ies)|prompts?|topics?|q|subjects?|them(?:a|en)|sujets?|temas?|темы?|тема"
_SURE_NAME = re.compile(rf"(?:(?:research|the|my|our|your) ?)?(?:{_QUESTION})(?: ?text| s)?")
_LOOSE_NAME = re.compile(rf"(?:\w+ ){{1,2}}(?:{_QUESTION})|(?:{_QUESTION}) to \w+")
_TOPIC_NAME = re.compile(rf"(?:research |search )?(?:{_TOPIC})")
_ID = re.compile(
    rf"(?:(?:{_QUESTION}|q|row|custom) ?)?(?:id|no|nr|n|nº|num|number|ref|reference|key|code|#|№)"
)
_ABOUT_QUESTIONS = re.compile(rf"\b(?:{_QUESTION}|topics|queries)\b")
_ASKED = re.compile(r"[?？؟][\"'”’»)\s]*$")
_TITLE_WORDS = 8


class UnclearColumnError(UnreadableError):
    """The user must say which column holds the questions."""


def is_asked(text: str) -> bool:
    return bool(_ASKED.search(text[-20:]))


def is_heading_of_questions(text: str) -> bool:
    """Such as "Research questions, March": not a topic such as "The Irish question"."""
    found = _ABOUT_QUESTIONS.search(_plain(text))
    is_short = len(text.split()) <= _TITLE_WORDS
    return bool(found and found[0] != "question" and is_short)


def named_columns(
    names: Sequence[str], wanted: str | None = None, *, loosely: bool = False
) -> list[int]:
    """The columns that have the `wanted` name, or else the surest name for questions.

    `loosely` also takes "Customer question", which on a line of its own could be a topic.
    """
    if wanted is not None:
        return [n for n, name in enumerate(names) if _same(name, wanted)]
    plain = [_plain(name[:100]) for name in names]
    forms = (_SURE_NAME, _LOOSE_NAME, _TOPIC_NAME) if loosely else (_SURE_NAME, _TOPIC_NAME)
    ranks = ([n for n, name in enumerate(plain) if form.fullmatch(name)] for form in forms)
    return next(filter(None, ranks), [])


def is_sure_name(name: str) -> bool:
    return bool(_SURE_NAME.fullmatch(_plain(name)))


def id_column(names: Sequence[str]) -> int | None:
    return next((n for n, name in enumerate(names) if _ID.fullmatch(_plain(name))), None)


def letter(column: int) -> str:
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def column_at(position: str, width: int) -> int | None:
    """The column that a letter or a number from 1 stands for."""
    position = position.strip().upper()
    return next((n for n in range(width) if position in (letter(n), str(n + 1))), None)


def _same(name: str, wanted: str) -> bool:
    return name.casefold().split() == wanted.casefold().split()


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|[#№]", name.casefold()))
