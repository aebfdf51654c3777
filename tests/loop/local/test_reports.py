"""Research with no language model, on the real local models."""

import hashlib

import pytest

import citewell
from tests.documents import LARKSPUR, TWO_HOPS, summary, write_folder


def ask(question, folder=LARKSPUR, **options):
    return citewell.research(question, [folder], **options)


def test_two_hops_give_the_answer_first_and_then_the_way_to_it(store):
    report = ask(TWO_HOPS)
    answer, bridge = report.claims()
    assert (report.status, report.metrics.rounds) == ("complete", 2)
    assert "Ingrid Vasko" in answer.text
    assert "billing service" in bridge.text
    assert {source.title for source in report.sources[:2]} == {"Tollgate team", "Billing service"}
    assert all(search.reason for search in report.searches)
    for quote in (*answer.quotes, *bridge.quotes):
        source = report.source(quote.source)
        text = store.snapshots.reading(source).snapshot.text
        assert text[quote.start : quote.end] == quote.text
        assert hashlib.sha256(text.encode()).hexdigest() == source.sha256


def test_one_lookup_falls_short_and_names_what_is_missing():
    report = ask(TWO_HOPS, rounds=1)
    assert report.status == "partial"
    assert "Vasko" not in summary(report)
    assert "“leads”" in report.gaps[0]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("When was Larkspur Freight founded?", "2014"),
        ("How many days of paid leave does everyone get?", "28 days of paid leave a year."),
        ("Who leads the Lookout team?", "Tomas Okonkwo"),
    ],
)
def test_a_simple_question_takes_one_round_and_gets_only_its_answer(question, answer):
    report = ask(question)
    assert (report.status, report.metrics.rounds, len(report.sections)) == ("complete", 1, 1)
    assert answer in summary(report)


@pytest.mark.parametrize(
    "question",
    [
        "What is the boiling point of nitrogen?",
        "What is the revenue of Larkspur Freight?",
        "Who founded Larkspur Freight?",
        "Who leads the Harbour team?",
    ],
)
def test_the_nearest_paragraph_is_not_an_answer(question):
    report = ask(question)
    assert (report.status, report.sections) == ("no_evidence", ())
    assert report.gaps


def test_a_title_made_of_small_words_must_be_found_too(tmp_path):
    write_folder(tmp_path, {"a.txt": "Ada Berg is a film director, born in Oslo."})
    assert ask("Where was the director of All of Me born?", tmp_path).status != "complete"


def test_a_chain_from_the_wrong_document_is_not_an_answer():
    assert ask("Who leads the team that runs the payroll service?").status != "complete"


def test_the_unanswered_part_of_a_question_is_a_gap():
    report = ask("When was Larkspur Freight founded, and who is its auditor?")
    assert report.status == "partial"
    assert "2014" in summary(report)
    assert "auditor" in report.gaps[0]


def test_a_comparison_quotes_both_sides():
    text = summary(ask("Which has more engineers, the Tollgate team or the Lookout team?"))
    assert "seven engineers" in text
    assert "five engineers" in text


def test_a_greeting_takes_no_search():
    report = ask("Hello there!")
    assert (report.status, report.searches) == ("no_evidence", ())


def test_a_broad_question_is_split_into_aspects_with_nothing_repeated():
    report = ask("Tell me about the billing service")
    titles = [section.title for section in report.sections]
    assert titles[:3] == ["Executive Summary", "Key Findings", "Detailed Analysis"]
    assert {claim.heading for claim in report.sections[2].claims} >= {"Invoices", "Known problems"}
    quotes = [claim.quotes[0].text for claim in report.claims()]
    assert len(quotes) == len(set(quotes))


def test_a_rejected_idea_is_not_quoted_as_a_fact(tmp_path):
    text = (
        "# Night trains\n\nNight trains leave Oslo every evening with twelve sleeping cars.\n\n"
        "## Rejected ideas\n\n### Dining\n\nNight trains serve free dinners to every passenger."
    )
    report = ask("Explain night trains", write_folder(tmp_path, {"trains.md": text}))
    assert [claim.text for claim in report.claims()] == [text.split("\n\n")[1]]


def test_names_are_followed_through_untitled_files_and_header_fields(tmp_path):
    files = {
        "1.txt": "Ticket: 412\nSubject: Leaking valve\nAssignee: Mira Holt\nStatus: open\n",
        "2.txt": "Mira Holt is a fitter. She works at the Bergen depot.",
        "3.txt": "Jon Pike is a fitter. He works at the Tromso depot.",
    }
    question = "Where does the assignee of the leaking valve ticket work?"
    report = ask(question, write_folder(tmp_path, files))
    assert "Bergen" in report.sections[0].claims[0].text


def test_a_question_in_chinese(tmp_path):
    files = {"a.txt": "长江大桥于1968年通车。桥上有铁路。", "b.txt": "黄山位于安徽省。"}
    report = ask("长江大桥哪一年通车？", write_folder(tmp_path, files))
    assert "1968" in summary(report)


def test_sources_that_disagree_are_both_shown(tmp_path):
    files = {
        "a.md": "The Harbour Bridge is 412 metres long.",
        "b.md": "The Harbour Bridge has a length of 503 metres.",
    }
    [conflict] = ask("How long is the Harbour Bridge?", write_folder(tmp_path, files)).conflicts
    assert {quote.text for quote in conflict.quotes} == set(files.values())


async def test_both_forms_work_inside_a_running_loop():
    plain = ask("Who leads the Lookout team?")
    awaited = await citewell.aresearch("Who leads the Lookout team?", str(LARKSPUR))
    assert summary(plain) == summary(awaited)


def test_two_editions_of_an_event_do_not_disagree(tmp_path):
    files = {
        "a.md": "# 2014 Harbour Cup\n\nThe Harbour Cup had 412 runners.",
        "b.md": "# 2016 Harbour Cup\n\nThe Harbour Cup had 503 runners.",
    }
    report = ask("How many runners did the 2014 Harbour Cup have?", write_folder(tmp_path, files))
    assert "412" in summary(report)
    assert report.conflicts == ()


def test_a_how_question_keeps_its_topic_and_a_sentence_with_below(tmp_path):
    text = (
        "In cold climates, heat pumps work by drawing heat from air below freezing. "
        "The diagram below shows how heat pumps work in cold climates."
    )
    write_folder(tmp_path, {"pumps.md": f"# Heat pumps\n\n{text}"})
    report = ask("How do heat pumps work in cold climates?", tmp_path)
    assert "below freezing" in summary(report)
    assert "diagram" not in report.to_markdown()
    assert all(search.query.startswith("heat pumps in cold climates") for search in report.searches)


def test_a_title_line_is_no_finding():
    report = ask("Give an overview of Larkspur")
    assert report.status == "complete"
    assert not any(claim.text.endswith("(fictional)") for claim in report.claims())


SETTINGS = """# Settings

pool_size (integer)

Sets how many pumps may run at once. The default is 12.

## Note

A change needs a restart.

idle_time (integer)

Sets how long a pump may stand still. The default is 90 seconds.
"""


def test_an_entry_of_a_manual_is_quoted_with_its_own_term(tmp_path):
    (tmp_path / "settings.md").write_text(SETTINGS, encoding="utf-8")
    report = citewell.research("What is the default for idle_time?", tmp_path)
    answer = next(report.claims())
    assert (answer.text, answer.quotes[0].locator) == (
        "idle_time: The default is 90 seconds.",
        None,
    )
    assert "12" not in summary(report)


@pytest.mark.parametrize(("version", "is_known"), [("3.9", True), ("5", False)])
def test_a_number_elsewhere_in_a_sentence_is_not_part_of_a_name(tmp_path, version, is_known):
    (tmp_path / "news.md").write_text("Orlex 3.9 was released on October 5, 2020.", "utf-8")
    report = citewell.research(f"When was Orlex {version} released?", tmp_path)
    assert (report.status == "complete") is is_known


def test_a_count_of_the_thing_asked_about_beats_any_other_figure(tmp_path):
    text = "# Orlex\n\nOrlex has its shops open 6 days a week. The firm runs three shops in Oslo."
    (tmp_path / "shops.md").write_text(text, encoding="utf-8")
    report = citewell.research("How many shops does Orlex have?", tmp_path)
    assert "three shops" in next(report.claims()).text
