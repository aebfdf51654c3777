import pytest

from citewell import averify, verify
from citewell.api.audit import do_audit
from citewell.control.events import Events
from citewell.errors import InputError
from citewell.parts import Parts
from citewell.recipes.audit.score import passes
from citewell.settings import load_settings
from tests.fakes.pages import serve_pages

LONG = "The Harbour Bridge is 412 metres long."
WRONG = "The Harbour Bridge is 421 metres long."
OPENED = "The Harbour Bridge opened in 1931."
INVENTED = "Penguins migrate across Antarctica every winter."


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("CITEWELL_ALLOW_PRIVATE", "1")
    with serve_pages(size=f"It is made of steel. {LONG}", age=OPENED) as pages:
        yield pages


def verdicts(report):
    return [claim.verdict for claim in report.claims()]


def test_three_different_findings_and_each_page_fetched_once(site, store):
    report = verify(
        f"# Bridge\n\n{LONG} [1]\n\n{WRONG} ([Facts]({site.url}/size?utm_source=chat#top))\n\n"
        f"{OPENED} [2]\n\n{OPENED} [7]\n\nIt is lovely.\n\n"
        f"[1] {site.url}/size\n[2] {site.url}/gone\n[3] {site.url}/age"
    )
    right, wrong, dead, missing, uncited = report.claims()
    assert verdicts(report) == ["supported", "contradicted", "unchecked", "uncited", "uncited"]
    assert [claim.line for claim in report.claims()] == [3, 5, 7, 9, 11]
    assert (right.cites, wrong.cites, dead.cites) == (("S1",), ("S1",), ("S2",))
    assert "404" in dead.reason
    assert "[7]" in missing.reason
    assert uncited.reason == "it cites no source"
    assert report.notices == ("The report's references have no entry for [7] (line 9).",)
    assert (site.requests["size"], site.requests["age"]) == (1, 0)
    assert [bool(source.sha256) for source in report.sources] == [True, False, False]
    assert report.to_dict()["score"]["percent"] == 20
    assert not passes(report)

    assert store.runs.report(report.id).to_dict() == report.to_dict()
    text = store.snapshots.reading(report.source("S1")).snapshot.text
    assert LONG in [text[quote.start : quote.end] for quote in wrong.quotes]


def test_a_dead_link_may_have_held_what_the_others_lack(site):
    references = f"\n\n[1] {site.url}/size\n[2] {site.url}/gone"
    report = verify(f"{INVENTED} [1]\n\n{INVENTED} [1][2]\n\n{LONG} [1][2]{references}")
    assert verdicts(report) == ["unsupported", "unchecked", "supported"]


def test_a_link_that_names_the_wrong_passage_is_judged_by_its_page(site):
    report = verify(f"{LONG} ([Facts]({site.url}/size#:~:text=It is made,steel))")
    assert verdicts(report) == ["supported"]


def test_no_fetch_makes_no_request(site):
    report = verify(f"{LONG} ({site.url}/size) {OPENED}", sources=[f"{site.url}/age"], fetch=False)
    assert verdicts(report) == ["unchecked", "unchecked"]
    assert [source.sha256 for source in report.sources] == [None, None]
    assert not site.requests
    assert passes(report)
    assert not passes(report, strict=True)


def test_a_cited_private_address_is_read_only_if_it_was_given(site, monkeypatch):
    monkeypatch.delenv("CITEWELL_ALLOW_PRIVATE")
    text = f"{LONG} ({site.url}/size)"
    assert verdicts(verify(text)) == ["unchecked"]
    assert not site.requests
    assert verdicts(verify(text, sources=[f"{site.url}/size"])) == ["supported"]


async def test_an_audit_whose_only_source_fails_can_be_done_later(site, store, monkeypatch):
    monkeypatch.setenv("CITEWELL_CACHE_HOURS", "0")
    with pytest.raises(InputError, match=r"Cannot read .*/late: .*404"):
        await averify(LONG, sources=[f"{site.url}/late"])
    site.texts["late"] = LONG
    [run] = store.runs.newest_first()
    assert verdicts(await do_audit(run, Parts(load_settings(), Events()))) == ["supported"]


def test_a_cited_path_is_read_only_if_it_was_given(tmp_path):
    (tmp_path / "size.md").write_text(LONG)
    (tmp_path / "age.md").write_text(OPENED)
    text = (
        f"{LONG} [S1]\n\n{OPENED} [S2]\n\n## Sources\n\n"
        f"- [S1] Size, notes/size.md\n- [S2] Age, {tmp_path / 'age.md'}"
    )
    report = verify(text, sources=[tmp_path / "size.md"])
    assert verdicts(report) == ["supported", "unchecked"]
    assert report.source("S2").sha256 is None
    assert "--source" in report.source("S2").note


def test_uncited_claims_meet_the_few_files_that_bear_on_them(tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.md").write_text(f"Orchard {number} grows apples and pears.")
    (tmp_path / "size.md").write_text(LONG)
    draft = tmp_path / "draft.md"
    draft.write_text(f"{LONG}\n\n{WRONG}\n\n{INVENTED}")
    report = verify(draft, sources=[tmp_path])
    assert verdicts(report) == ["supported", "contradicted", "unsupported"]
    assert report.source(next(report.claims()).cites[0]).uri == str(tmp_path / "size.md")
    assert str(draft) not in [source.uri for source in report.sources]
    assert len(report.sources) <= 4


def test_citations_without_an_address_fall_back_on_the_given_sources(tmp_path):
    (tmp_path / "size.md").write_text(LONG)
    text = f"{LONG} [1]\n\n{LONG} [2]\n\n{LONG} citeturn7view0\n\n[1] Lee. Bridges. 2020."
    assert verdicts(verify(text)) == ["unchecked", "uncited", "unchecked"]
    report = verify(text, sources=[tmp_path / "size.md"])
    assert verdicts(report) == ["supported"] * 3
    assert ["ChatGPT" in report.notices[0], "[2]" in report.notices[1]] == [True, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("# Title\n\n```\ncode\n```", "it has no claims"),
        (LONG, "it has no citations.*--source"),
        (f"{LONG} \ue200cite\ue202turn7view0\ue201", "no addresses. Export"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(text, cause, store):
    with pytest.raises(InputError, match=cause):
        verify(text)
    assert store.runs.newest_first() == []
