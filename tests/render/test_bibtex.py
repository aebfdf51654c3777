import re
from dataclasses import replace

import pytest

from citewell.render.bibtex import to_bibtex
from tests.render.reports import COPIED, FILE, FULL, PAGE, WRITTEN, report_of


def fields(**about):
    text = to_bibtex(report_of(COPIED, sources=(replace(PAGE.source, **about),)))
    return dict(re.findall(r"^  (\w+) = \{(.*)\},$", text, re.MULTILINE))


def keys(report):
    return re.findall(r"^@misc\{(.*),$", to_bibtex(report), re.MULTILINE)


def test_a_page_has_its_author_date_and_address():
    assert fields(retrieved_at="2024-05-06T07:08:09+00:00") == {
        "author": "Ann Lee",
        "title": "{The Harbour Bridge}",
        "year": "2021",
        "date": "2021-03-04",
        "howpublished": r"\url{https://example.org/bridge?a=1&b=2}",
        "url": "https://example.org/bridge?a=1&b=2",
        "urldate": "2024-05-06",
    }


def test_only_cited_sources_are_listed_and_a_file_without_its_folder():
    text = to_bibtex(FULL)
    assert r"howpublished = {city\_history.pdf}" in text
    assert "/docs" not in text
    assert "Private" not in text


def test_special_characters_are_escaped_and_braces_stay_balanced():
    found = fields(title="50% & $1 #a_b }\n\\x ~ β", uri="https://example.org/{a} b\\")
    assert found["title"] == (
        r"{50\% \& \$1 \#a\_b \textbraceright{} \textbackslash{}x \textasciitilde{} β}"
    )
    assert found["url"] == "https://example.org/%7Ba%7D%20b%5C"


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("Lee, Ann", "Lee, Ann"),
        ("van Rossum, Guido; Chen, Bo", "van Rossum, Guido and Chen, Bo"),
        ("Ann Lee <ann@example.org>, Bo Chen, and Cy Diaz", "Ann Lee and Bo Chen and Cy Diaz"),
        (
            "Centers for Disease Control and Prevention",
            "{Centers for Disease Control and Prevention}",
        ),
        ("AT&T", r"{AT\&T}"),
    ],
)
def test_people_are_separated_and_organisations_kept_whole(given, written):
    assert fields(author=given)["author"] == written


def test_keys_are_unique_and_the_same_in_every_report():
    twins = [replace(one.source, title="港口大桥", published_at=None) for one in (PAGE, FILE)]
    first, second = keys(report_of(COPIED, WRITTEN, sources=tuple(twins)))
    assert first != second
    assert re.fullmatch(r"[a-z\d-]+", first)
    assert keys(report_of(WRITTEN)) == keys(FULL)[1:]


def test_a_page_and_its_snippet_are_one_entry():
    snippet = replace(PAGE.source, id="S2", kind="snippet")
    report = report_of(COPIED, WRITTEN, sources=(snippet, PAGE.source))
    assert len(keys(report)) == 1
