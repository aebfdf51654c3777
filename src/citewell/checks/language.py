"""Tells which language a text is in, well enough to know when a model would only be guessing."""

import re
import unicodedata
from collections import Counter

OTHER = "unrecognised"

# Common words that are rare in English text.
_WORDS = {
    "en": "the and of to is was are were that with for from has have by it this which be at its",
    "de": "der die das und ist nicht ein eine mit von den dem wurde für auf sind im zu hat",
    "fr": "le la les des et est une dans pour que qui du sur été sont avec au aux un de en ont",
    "es": "el la los las y es una en por que del con fue para se un de tiene más",
    "pt": "o os da do das dos e é uma em que com foi para não um de tem na",
    "it": "il lo la gli di e è una che con per della del sono stato un ha nel",
    "nl": "de het een en van niet zijn voor met werd op dat heeft",
    "sv": "och är att det som på för med av inte har ett",
    "pl": "w na z się jest nie że oraz przez został roku",
    "tr": "ve bir bu için ile olarak olan daha yılında",
    "id": "dan yang di ini itu dengan untuk dari adalah pada",
    "vi": "và là của có được trong không một những năm các",
}
_COMMON = {language: frozenset(found.split()) for language, found in _WORDS.items()}
_SCRIPTS = {
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "CJK": "zh",
    "HANGUL": "ko",
    "CYRILLIC": "ru",
    "ARABIC": "ar",
    "HEBREW": "he",
    "GREEK": "el",
    "THAI": "th",
    "DEVANAGARI": "hi",
}
_WORD = re.compile(r"[^\W\d_]+")


def language_of(text: str) -> str | None:
    """An ISO 639-1 code or OTHER. None for names, figures and other text that shows no language."""
    sample = text[:2000]
    if script := _language_by_script(sample):
        return script
    found = _WORD.findall(sample)
    # Capitals inside a sentence are names, such as "La Paz", and tell nothing.
    plain = [word.lower() for word in found[:1]] + [word for word in found[1:] if word.islower()]
    # Each word votes once, or the "per" in every row of a price list would make it Italian.
    votes = {code: len(common.intersection(plain)) for code, common in _COMMON.items()}
    best = max(votes, key=votes.__getitem__)
    accented = sum(word.isalpha() and not word.isascii() for word in plain)
    if votes[best] and (best == "en" or votes[best] + accented > 1):
        return best
    return OTHER if accented > max(1, len(plain) / 5) else None


def _language_by_script(text: str) -> str | None:
    if text.isascii():
        return None
    scripts = Counter(unicodedata.name(c, "?").split()[0] for c in text if c.isalpha())
    latin = scripts.pop("LATIN", 0)
    # One Chinese character says as much as several letters.
    if scripts.total() + 2 * scripts["CJK"] <= latin or not scripts:
        return None
    return "ja" if scripts["HIRAGANA"] else _SCRIPTS.get(scripts.most_common(1)[0][0], OTHER)
