import base64
import hashlib
from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

import citewell
from citewell.errors import InputError
from citewell.evidence.claims import Check, Claim, Verdict
from citewell.evidence.report import Metrics, Report, Search, Section, Status, is_signed
from citewell.evidence.sources import Quote, Source
from citewell.readers.html import read_html
from citewell.render.audit import GROUPS
from citewell.render.html import to_fragment, to_html
from citewell.render.html.passages import CONTEXT, passages
from citewell.render.html.standings import STANDINGS
from citewell.render.wording import day, status_line
from tests.render import reports
from tests.render.awkward_report import FLEET, MARKUP, REPORT, SECRET, claim, reading_of


def view(report=REPORT, **changes):
    return html.fromstring(to_html(replace(report, **changes), reading_of))


def texts(root, name):
    return [" ".join(found.text_content().split()) for found in root.find_class(name)]


def only(*claims, **changes):
    bare = Report(id=REPORT.id, question="Why?", status="complete", sources=REPORT.sources)
    return view(bare, sections=(Section("Findings", claims),), **changes)


def test_each_mark_leads_to_a_note_that_highlights_exactly_its_quotes():
    page = view()
    claims = [one for one in REPORT.claims() if not one.is_blank]
    marks = page.find_class("body")[0].find_class("mark")
    for one, mark in zip(claims, marks, strict=True):
        note = page.get_element_by_id(mark.get("href")[1:])
        assert [found.text for found in note.iter("mark")] == [quote.text for quote in one.quotes]


@given(st.text("ab .\n#-`🚢长。", max_size=900), st.data())
def test_a_passage_marks_only_quoted_words_and_stays_near_them(text, data):
    spans = data.draw(st.lists(st.tuples(*[st.integers(0, len(text))] * 2), min_size=1, max_size=3))
    quotes = [Quote("S1", min(span), max(span), text[min(span) : max(span)]) for span in spans]
    pieces = [p for one in passages(quotes, text) for line in one.lines for p in line.pieces]
    marked = [piece.text for piece in pieces if piece.is_quoted]
    assert all(any(words in quote.text for quote in quotes) for words in marked)
    quoted = {place for quote in quotes for place in range(quote.start, quote.end)}
    assert sum(words.count("🚢") for words in marked) == sum(text[at] == "🚢" for at in quoted)
    assert sum(len(piece.text) for piece in pieces) <= len(quoted) + 2 * CONTEXT * len(quotes)


def test_a_passage_shows_layout_and_not_its_markers():
    text = "# Title\n\n- An item.\n\n```\n# a comment\n```\n\nThe end."
    (passage,) = passages([Quote("S1", 11, 19, "An item.")], text)
    lines = [(line.kind, line.pieces[0].text) for line in passage.lines]
    assert lines == [
        ("heading", "Title"),
        ("item", "An item."),
        ("code", "# a comment"),
        ("prose", "The end."),
    ]


def test_the_file_tells_neither_the_rest_of_a_source_nor_where_it_is_kept():
    saved = to_html(replace(REPORT, kind="audit", question="/home/ada/draft.md"), reading_of)
    assert "Two are electric." in saved and "reports/annual.pdf" in saved
    assert "Audit of draft.md" in saved
    assert SECRET not in saved and "/home/ada" not in saved


def test_a_folder_that_is_named_by_an_id_is_not_shown():
    sources = tuple(replace(s, uri=f"/up/{n:016x}/a.md") for n, s in enumerate(REPORT.sources))
    assert {line.split()[0] for line in texts(view(sources=sources), "byline")} == {"a.md"}


def test_a_check_that_was_not_run_is_a_reason_only_when_none_failed():
    skipped = Check("entailment", "not_run", "no model is loaded")
    failed = Check("figures", "failed", "the source says 61", "contradicted")
    page = only(*(Claim(text="It has 99.").with_checks(c) for c in ([failed, skipped], [skipped])))
    assert texts(page, "reason") == ["The source says 61.", "No model is loaded."]
    assert "No model is loaded." in texts(page, "checks")[0]


def test_a_quote_stands_alone_when_its_source_is_gone_or_is_another():
    def gone(source):
        raise InputError("No text is stored.")

    for reader in (gone, lambda source: reading_of(REPORT.source("S6"))):
        page = html.fromstring(to_html(REPORT, reader))
        assert "The fleet has 58 barges." in texts(page, "passage")
        assert "Nothing of use" not in page.text_content()


def test_markup_stays_text_and_only_web_addresses_are_links():
    page = view(question=MARKUP, gaps=(MARKUP,), searches=(Search(1, MARKUP, MARKUP, MARKUP),))
    assert not page.xpath("//img | //@onerror | //@style | //*[@src] | //b[. = 'bold']")
    assert page.findtext(".//h1") == MARKUP
    assert all(link.startswith(("#", "https://")) for link in page.xpath("//@href"))
    assert any(
        link.endswith("#:~:text=Mooring%20costs%20%E2%82%AC12.") for link in page.xpath("//@href")
    )


def test_the_policy_names_the_one_style_and_the_one_script():
    page = view()
    (policy,) = page.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    for tag in ("style", "script"):
        (element,) = page.iter(tag)
        digest = base64.b64encode(hashlib.sha256(element.text.encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}'" in policy
        assert "import " not in element.text


def test_a_saved_report_is_known_as_one_however_many_links_it_has():
    sources = tuple(
        Source(id=f"S{n}", uri=f"https://site{n}.example/", title=f"Page {n}", kind="web")
        for n in range(10, 70)
    )
    claims = tuple(Claim(text=f"A claim on {s.title}.", cites=(s.id,)) for s in sources)
    linked = replace(
        REPORT,
        sections=(Section("Findings", claims),),
        sources=(*REPORT.sources, *sources),
        searches=(Search(1, "pages", "", "ddgs", tuple(source.id for source in sources)),),
    )
    for report in (REPORT, linked, Report(id=REPORT.id, question="Why?", status="no_evidence")):
        assert is_signed(read_html(to_html(report, reading_of)).snapshot.text)


def test_a_report_saved_in_a_folder_is_not_evidence_for_the_next_run(tmp_path, monkeypatch):
    for model in ("RERANKER", "EMBEDDER", "ENTAILMENT_MODEL"):
        monkeypatch.setenv(f"CITEWELL_{model}", "none")
    (tmp_path / "fleet.txt").write_text("The fleet has 61 barges.")
    (tmp_path / "report.html").write_text(to_html(REPORT, reading_of), encoding="utf-8")
    report = citewell.research("How many barges does the fleet have?", [tmp_path], model="none")
    assert [source.title for source in report.sources] == ["fleet"]
    assert any("a report that Citewell made" in notice for notice in report.notices)


def test_two_fragments_share_no_id_and_bring_no_script():
    both = "".join(to_fragment(replace(REPORT, question=q), reading_of) for q in ("One?", "Two?"))
    page = html.fromstring(both)
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids)) and not page.xpath("//script | //style")
    assert {link[1:] for link in page.xpath("//@href") if link[0] == "#"} <= set(ids)


def test_the_head_counts_claims_and_points_to_every_doubt():
    page = view()
    assert texts(page, "headline") == ["8 of 10 claims supported"]
    assert "Cost $0.0647" in texts(page, "facts")[0]
    assert texts(page, "jumps")[0].startswith("1 conflict 1 open question 2 withheld claims")
    assert texts(page, "blank") == ["not found", "–"]
    assert "Cost unknown" in texts(view(metrics=Metrics(cost_usd=None)), "facts")[0]


def test_a_mark_says_its_verdict_and_what_weakens_it():
    marks = texts(view(), "mark")
    assert marks[:4] == [
        "Supported by S1 · computed",
        "Disputed · Supported by S2",
        "Partly supported · snippet",
        "Inference",
    ]


def test_every_verdict_has_a_word_and_a_shape_of_its_own():
    page = only(*(Claim(text="So.", verdict=verdict) for verdict in get_args(Verdict)))
    marks = page.find_class("mark")
    assert len({mark.text_content() for mark in marks}) == len(get_args(Verdict))
    assert len({mark.find(".//path").get("d") for mark in marks}) == len(get_args(Verdict))
    assert GROUPS.keys() - STANDINGS.keys() == {"unchanged"}


@pytest.mark.parametrize("status", sorted(set(get_args(Status)) - {"complete"}))
def test_a_run_that_is_not_complete_says_so(status):
    report = Report(id=REPORT.id, question="Why?", status=status)
    page, (lead, rest) = view(report, searches=REPORT.searches), status_line(report)
    assert texts(page, "status") == [f"{lead} {rest}"]
    assert f"**{lead}** {rest}" in report.to_markdown()
    assert not page.find_class("headline") and not page.find_class("dock")
    assert bool(page.xpath("//details[@open]")) == (status == "no_evidence")


def test_a_recheck_shows_what_was_quoted_before():
    lost = claim("It has 70 barges.", FLEET[0], failure="unsupported", reason="nothing says 70")
    changes = [
        {"change": "stands", "was": "supported", "quoted": [FLEET[1].text]},
        {"change": "lost_quote", "was": "supported", "quoted": ["The fleet has 70 barges."]},
    ]
    extras = {"changes": changes, "changed_sources": ["S1"]}
    page = only(claim("It has 58.", FLEET[1]), lost, kind="recheck", extras=extras)
    assert texts(page, "headline") == ["1 of 2 supported claims still stand"]
    assert texts(page, "mark")[1] == "Lost its quote"
    assert texts(page, "lost") == ["Was quoted “The fleet has 70 barges.”"]
    assert "Changed since the first run." in texts(page, "caveat")


def test_conversation_is_no_claim_but_an_unchecked_statement_is():
    statement = Claim(text="It rains.").with_checks([Check("source", "not_run", "it was not read")])
    page = only(Claim(text="Hello!"), statement, kind="chat")
    assert texts(page, "body") == ["Findings Hello! It rains. Unchecked"]
    assert texts(page, "headline") == ["0 of 1 claim supported"]


def test_an_altered_bundle_is_the_headline_however_many_claims_hold():
    supported = next(one for one in REPORT.claims() if one.verdict == "supported")
    change = "The file report.md has changed since the bundle was made."
    page = only(supported, kind="audit", extras={"bundle": {"intact": False}}, notices=(change,))
    assert texts(page, "headline") == ["The bundle was altered"] and not page.find_class("meter")
    assert texts(page, "status") == [change]
    page = only(supported, kind="audit", extras={"bundle": {"intact": True}})
    assert texts(page, "headline") == ["1 of 1 claim supported"]


def test_a_podcast_and_a_post_show_as_they_go_out():
    podcast = {"minutes": 0.3, "turns": [{"speaker": "Host A", "text": "Welcome."}]}
    post = {"platform": "x", "text": MARKUP, "length": 81}
    script = texts(view(kind="podcast", extras={"podcast": podcast}), "retelling")
    assert script == ["Script About 1 minute Host A Welcome."]
    assert texts(view(kind="post", extras={"post": post}), "post") == [MARKUP]


@pytest.mark.parametrize(
    ("given_as", "shown"),
    [("2024", "2024"), ("2024-03", "Mar 2024"), ("2024-03-09T10:00:00+00:00", "9 Mar 2024")],
)
def test_a_date_is_no_more_precise_than_its_source(given_as, shown):
    assert day(given_as) == shown


def test_a_claim_whose_quote_is_in_a_conflict_is_marked_and_leads_to_it():
    page = html.fromstring(to_html(reports.FULL, reports.reading_of))
    disputed, plain = page.find_class("body")[0].find_class("mark")[:2]
    assert (disputed.text_content().strip(), plain.text_content().strip()) == (
        "Disputed · Supported by S1",
        "Supported by S2",
    )
    [dispute] = page.get_element_by_id(disputed.get("href")[1:]).find_class("dispute")
    conflict = page.get_element_by_id(dispute.find("a").get("href")[1:])
    assert conflict.get("data-standing") == "conflict"
    assert not page.get_element_by_id(plain.get("href")[1:]).find_class("dispute")


def test_an_audit_keeps_its_lists_and_tables():
    cited = "(https://example.org/a)"
    draft = f"""The fleet is small {cited}.

- It has two boats.

3. Both are red.

| | Fare | Fare |
|---|---|---|
| Holm | $12 | $9 |
| Nesna | $29 | |

| Port | Opens |
|---|---|
| Holm | at 7 |
"""
    page = view(citewell.verify(draft, fetch=False, model="none"))
    assert [p.get("data-marker") for p in page.find_class("body")[0].iter("p")] == [None, "•", "3."]
    assert [[cell.text_content() for cell in row[:-1]] for row in page.iter("tr")] == [
        ["", "Fare", "Fare"],
        ["Holm", "$12", "$9"],
        ["Nesna", "$29", ""],
        ["Port", "Opens"],
        ["Holm", "at 7"],
    ]
    assert [len(row.find_class("mark")) for row in page.xpath("//tbody/tr")] == [1, 1, 1]
