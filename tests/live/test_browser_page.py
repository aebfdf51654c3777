"""The page of a real `citewell serve`, in a real browser."""

import re
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.fakes.language_models import language_model
from tests.fakes.researcher import Researcher, step_of
from tests.fakes.speech import speech_service
from tests.live.browser import PHONE, browser, page  # noqa: F401
from tests.server.serving import Server

# ruff: noqa: F811
pytestmark = pytest.mark.live

LARKSPUR = Path(__file__).parents[2] / "examples" / "larkspur"
QUESTION = "Who leads the Tollgate team?"
ANSWER = "The Tollgate team is led by Ingrid Vasko."


class HeldResearcher(Researcher):
    """Waits before it writes the summary, so that a test can look at a run under way."""

    may_finish = threading.Event()

    def __call__(self, request):
        if step_of(request) == "summary":
            self.may_finish.wait(120)
        return super().__call__(request)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = shutil.copytree(LARKSPUR, tmp_path_factory.mktemp("files") / "larkspur")
    with language_model(HeldResearcher()) as model, speech_service() as voices:
        arguments = ("--in", folder, "--model", "none", "--model", "anthropic")
        env = model.environment("anthropic") | voices.environment
        with Server(tmp_path_factory.mktemp("home"), *arguments, env=env) as started:
            yield started


@pytest.fixture
def may_finish():
    HeldResearcher.may_finish.clear()
    yield HeldResearcher.may_finish
    HeldResearcher.may_finish.set()


@pytest.fixture(scope="module")
def finished(server):
    """The address of a finished run."""
    return f"{server.url}/runs/{server.finish(server.start_run(question=QUESTION))['id']}"


def form_of(page, server, tab):
    page.goto(f"{server.url}/#{tab}")
    return page.locator(f"form[data-tab={tab}]")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def set_hidden(page, hidden):
    """Under Playwright every tab counts as shown."""
    script = """(value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.evaluate(script, hidden)


def expect_quote(page, sentence, quoted):
    page.locator(".claim .words", has_text=sentence).first.click()
    expect(page.locator(".pane mark:visible", has_text=quoted)).to_have_text(quoted)


def test_ask_watch_reload_cancel_resume_and_see_the_evidence(page, server, may_finish):
    form = form_of(page, server, "research")
    form.get_by_label("Model").select_option(index=1)
    form.get_by_label("Question", exact=True).fill(QUESTION)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Writing the summary")
    trail = page.locator(".rounds").inner_text()
    assert QUESTION in trail and re.search(r"S\d Tollgate team", trail)
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Writing the summary")
    assert page.locator(".rounds").inner_text() == trail
    expect(page.locator("[data-count=cost]")).to_have_text(re.compile(r"\$0\.\d*[1-9]"))
    # A hidden tab gives up its stream, and catches up when it is shown.
    with page.expect_event("requestfailed", lambda request: "/events" in request.url):
        set_hidden(page, True)
    button(page, "Cancel").click()
    set_hidden(page, False)
    expect(page.get_by_text("This run was cancelled")).to_be_visible()
    may_finish.set()
    button(page, "Resume").click()
    expect_quote(page, "Ingrid Vasko", ANSWER)
    assert all(address.startswith(server.url) for address in page.requested)


def test_an_upload_is_quoted_after_emoji_and_chinese_with_its_markup_as_text(page, server):
    quoted = "The harbour crane lifts 40 tonnes <script>alert(1)</script> at most."
    text = f"🚢👩‍👩‍👧 𠮷野家。长江货运量创下新高。\n\nIt is old. 🎉\n\n{quoted}\n\nIt is red."
    form = form_of(page, server, "research")
    form.get_by_label("Question", exact=True).fill("How many tonnes does the harbour crane lift?")
    form.get_by_label("larkspur").uncheck()
    button(form, "Research").click()
    expect(form.get_by_role("alert")).to_have_text("Choose at least one source.")
    form.get_by_label("Upload files").set_input_files(text_file("crane.txt", text))
    button(form, "Research").click()
    expect_quote(page, "40 tonnes", quoted)
    expect(page.locator(".pane .passage")).to_contain_text("𠮷野家")


def test_a_review_changes_the_queries_and_the_sources(page, server):
    form = form_of(page, server, "research")
    form.get_by_label("Question", exact=True).fill(QUESTION)
    form.get_by_label("Depth").select_option("quick")
    form.get_by_label("Review the queries").check()
    button(form, "Research").click()
    page.get_by_label("Query 1", exact=True).fill("Tollgate team; Lookout team leader")
    button(page, "Search").click()
    expect(page.locator(".query").first).to_have_text("Tollgate team Lookout team leader")
    page.get_by_label("Keep Lookout team").uncheck()
    button(page, "Write the report").click()
    expect_quote(page, "Ingrid Vasko", ANSWER)
    expect(page.locator(".body")).not_to_contain_text("Okonkwo")


@pytest.mark.parametrize("how", ["pasted", "uploaded"])
def test_an_audit_shows_the_words_against_a_claim(page, server, how):
    report = "The company employs 312 people. Positions are kept for 18 months."
    form = form_of(page, server, "audit")
    if how == "pasted":
        form.get_by_label("The report to audit").fill(report)
    else:
        form.get_by_label("Upload it instead").set_input_files(text_file("draft.md", report))
    button(form, "Audit").click()
    expect(page.locator(".headline")).to_have_text("1 of 2 claims supported")
    expect(page.locator(".pane .verdict strong")).to_have_text("Contradicted")
    expect_quote(page, "312", "The company employs 212 people.")


def test_a_brief_is_a_table_whose_cells_open_their_quotes(page, server):
    form = form_of(page, server, "brief")
    form.get_by_label("Market or product").fill("Teams")
    form.get_by_label("Competitors").fill("Tollgate team, Lookout team")
    form.get_by_label("Compare").fill("engineers, pricing")
    button(form, "Compare").click()
    expect(page.locator("td[data-column=Pricing]")).to_have_text(["not found"] * 2)
    expect_quote(page, "five engineers", "It has five engineers and sits in Basel.")


def test_a_follow_up_has_evidence_of_its_own_and_survives_a_reload(page, finished):
    page.goto(finished)
    button(page, "Follow up").click()
    page.keyboard.type("How many engineers does the Tollgate team have?\n")
    expect(page.locator(".turns .claim").first).to_contain_text("seven engineers")
    page.reload()
    page.locator(".turns .claim .words").first.click()
    expect(page.get_by_role("dialog").locator("mark").first).to_contain_text("seven engineers")


def test_further_research_uses_the_model_in_the_menu(page, server):
    run = server.finish(server.start_run(question=QUESTION, model="anthropic", rounds=1))
    page.goto(f"{server.url}/runs/{run['id']}")
    page.locator(".chat textarea").fill("add tracking service")
    page.locator(".chat select").select_option("none")
    button(page, "Research further").click()
    page.wait_for_url(lambda url: run["id"] not in url)
    assert server.finish(page.url.rpartition("/")[2])["model"] is None


def test_a_runs_page_fits_the_narrowest_phone(page, finished):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(finished)
    expect(button(page, "Follow up")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_report_is_downloaded_and_retold(page, finished):
    page.goto(finished)
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Web page").click()
    assert download.value.suggested_filename.endswith(".html")
    assert ANSWER in Path(download.value.path()).read_text(encoding="utf-8")
    page.get_by_text("More", exact=True).click()
    button(page, "Write a post for X").click()
    button(page, "Copy the post").click()
    expect(page.locator(".player")).to_contain_text("Copied.")
    assert "Ingrid Vasko" in page.evaluate("navigator.clipboard.readText()")


def test_a_podcast_is_recorded_and_can_be_played(page, finished):
    page.goto(finished)
    page.get_by_text("More", exact=True).click()
    button(page, "Make a podcast").click()
    expect(page.locator(".retelling")).to_contain_text("Ingrid Vasko")
    button(page, "Record it").click()
    play = "(audio) => audio.play().then(() => audio.duration)"
    assert page.locator("audio[src]").evaluate(play) > 0


def test_the_history_is_searched_and_a_run_deleted_on_a_phone(page, server, finished):
    server.finish(server.start_run(question="<b>Who leads the Lookout team?</b>"))
    page.set_viewport_size(PHONE)
    page.goto(server.url)
    page.get_by_label("Search the history").fill("lookout")
    expect(page.locator(".entries .question")).to_have_text(["<b>Who leads the Lookout team?</b>"])
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.locator(".entries a").click()
    expect_quote(page, "Okonkwo", "The Lookout team is led by Tomas Okonkwo.")
    button(page, "Close").click()
    address = page.url
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("More", exact=True).click()
    button(page, "Delete this run").click()
    page.get_by_label("Search the history").fill("lookout")
    expect(page.get_by_text("No question has the words “lookout”.")).to_be_visible()
    page.expected.append("404")
    page.goto(address)
    expect(page.get_by_role("heading")).to_have_text("Nothing is here")


def test_a_refusal_is_shown_and_the_question_is_kept(page, server):
    page.expected.append("403")
    form = form_of(page, server, "research")
    form.get_by_label("Question", exact=True).fill(QUESTION)
    form.get_by_label("Add a link or a path").fill(str(server.home))
    button(form, "Research").click()
    expect(form.get_by_role("alert")).to_contain_text(str(server.home))
    expect(form.get_by_label("Question", exact=True)).to_have_value(QUESTION)


def test_a_failed_run_names_the_upload_at_fault(page, server):
    upload = server.upload("blank.md", b"")["id"]
    page.goto(f"{server.url}/runs/{server.start_run(question=QUESTION, sources=[upload])}")
    expect(page.locator(".stopped")).to_contain_text("Cannot read blank.md: it is empty.")


def test_a_token_is_asked_for_and_a_run_is_followed_across_a_restart(page, home, may_finish):
    page.expected += ["401", "net::ERR_"]
    token = "a-token-for-this-test"
    with language_model(HeldResearcher()) as model:
        env = {"CITEWELL_SERVE_TOKEN": token, **model.environment("anthropic")}
        with Server(home, "--in", LARKSPUR, "--model", "anthropic", env=env) as server:
            page.goto(f"{server.url}/runs/{server.start_run(question=QUESTION)}")
            page.get_by_label("Token").fill("wrong")
            button(page, "Sign in").click()
            expect(page.get_by_role("alert")).not_to_be_empty()
            page.get_by_label("Token").fill(token)
            button(page, "Sign in").click()
            expect(page.get_by_role("status")).to_have_text("Writing the summary")
            server.stop()
            expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
            may_finish.set()
            server.start()
            expect_quote(page, "Ingrid Vasko", ANSWER)
            page.goto(server.url)
            button(page, "Sign out").click()
            expect(page.get_by_label("Token")).to_be_visible()
