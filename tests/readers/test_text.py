import pytest

from citewell.readers.text import decode
from tests.readers.files import text

SHORT = {
    "cp1252": [
        "Café opens at 9.",
        "Price: 5 €",
        "£40 a month",
        "It’s “done” – finally…",
        "El año pasado, José ganó.",
        "21 °C ± 2",
        "Größe: 5 m²",
        "naïve",
        "Søren bor i Århus.",
    ],
    "cp932": ["東京は日本の首都です。", "会議は三時から", "担当: 田中", "売上高 120億円"],
    "gbk": ["北京是中国的首都。", "会议三点开始", "负责人: 王伟", "销售额 120万元"],
    "big5": ["會議三點開始"],
    "euc_kr": ["담당자: 김민수"],
    "euc_jp": ["東京は日本の首都です。"],
    "iso2022_jp": ["東京は日本の首都です。"],
    "cp1251": ["Отчёт готов"],
    "koi8_r": ["Москва столица России."],
    "cp1250": ["Zażółć gęślą jaźń w Łodzi."],
    "mac_roman": ["Le café est fermé à Orléans."],
    "utf-16": ["東京", "Hi"],
    "utf-16-le": ["Hi", "Москва столица России.", "Café opens at 9."],
    "utf-16-be": ["Café 9"],
    "utf-32": ["Café"],
    "utf-8-sig": ["Café"],
}


@pytest.mark.parametrize(
    ("encoding", "words"), [(encoding, words) for encoding in SHORT for words in SHORT[encoding]]
)
def test_a_short_file_in_any_common_encoding(encoding, words):
    assert text(words.encode(encoding), "a.txt") == words


def test_one_accent_late_in_a_long_file():
    words = "Plain line.\n" * 20_000 + "Zoë signed."
    assert decode(words.encode("cp1252")) == words


def test_one_bad_byte_does_not_spoil_utf8():
    assert decode("Zoë, Renée és Şule".encode() + b"\xff") == "Zoë, Renée és Şule\ufffd"


@pytest.mark.parametrize(
    ("actual", "declared"),
    [
        ("utf-8", "iso-8859-1"),
        ("cp1252", "utf-8"),
        ("cp1252", "iso-8859-1"),
        ("cp1252", "nonsense"),
    ],
)
def test_a_wrong_declaration_is_overruled(actual, declared):
    assert decode("Zoë’s café".encode(actual), declared) == "Zoë’s café"


def test_a_declaration_settles_a_close_call():
    assert text('<meta charset="windows-1254"><p>şu'.encode("cp1254")) == "şu"
    assert text("şu".encode("cp1254"), content_type="text/plain; charset=cp1254") == "şu"
