"""The saved report, in a real browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from citewell.evidence.report import Section
from citewell.render.html import to_html
from tests.live.browser import PHONE, WIDE, browser, page  # noqa: F401
from tests.render import reports
from tests.render.awkward_report import FLEET, MARKUP, REPORT, claim, reading_of

# ruff: noqa: F811
pytestmark = pytest.mark.live


@pytest.fixture
def saved(tmp_path):
    def save(report=REPORT):
        path = tmp_path / "report.html"
        path.write_text(to_html(report, reading_of), encoding="utf-8")
        return path.as_uri()

    return save


def sentence(page, words):
    return page.locator(".claim .words", has_text=words).first


def highlights(page):
    return page.locator(".pane mark:visible")


def test_a_click_shows_the_quoted_words_after_emoji_and_chinese(page, saved):
    page.goto(address := saved())
    sentence(page, "A trade paper").click()
    expect(highlights(page)).to_have_text(["The fleet has 58 barges."])
    expect(page.locator(".pane .passage")).to_contain_text("长江货运量创下新高。🎉 The fleet")
    link = page.locator(".pane").get_by_role("link", name="Open the original")
    assert link.get_attribute("href").endswith("#:~:text=The%20fleet%20has%2058%20barges.")
    sentence(page, "去年").click()
    expect(highlights(page)).to_have_text(["去年货运量增长了百分之九。"])
    sentence(page, "dozens of barges").click()
    expect(highlights(page)).to_have_text([quote.text for quote in FLEET])
    assert page.requested == [address]


def test_markup_in_a_source_is_text(page, saved):
    page.goto(saved())
    sentence(page, "It says").click()
    expect(highlights(page)).to_have_text([f"It says {MARKUP} here."])
    assert page.locator("img, .pane a:visible").count() == 0
    assert page.title() == REPORT.question


def test_the_keyboard_reaches_the_evidence_and_comes_back(page, saved):
    page.goto(saved())
    marks = page.locator(".claim .mark")
    marks.first.focus()
    page.keyboard.press("ArrowDown")
    expect(marks.nth(1)).to_be_focused()
    expect(highlights(page)).to_have_text(["The fleet has 58 barges."])
    page.keyboard.press("Enter")
    expect(page.locator(".pane")).to_be_focused()
    page.keyboard.press("k")
    page.keyboard.press("Escape")
    expect(marks.first).to_be_focused()
    expect(marks.first).to_have_accessible_name("Supported by S1 · computed")


def test_a_quote_is_copied_with_its_source(page, saved):
    # The button says "Copied" only for a moment, which a busy machine could miss.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.goto(saved())
    sentence(page, "dozens of barges").click()
    page.get_by_role("button", name="Copy quote").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "“The fleet has 61 barges.”\nAnnual report 2024, p. 2"
    page.clock.run_for(60_000)
    expect(page.get_by_role("button", name="Copied")).to_have_count(0)


def test_on_a_phone_the_evidence_is_a_sheet(page, saved):
    page.set_viewport_size(PHONE)
    page.goto(saved())
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    expect(page.locator(".pane")).to_be_hidden()
    sentence(page, "A trade paper").click()
    sheet = page.get_by_role("dialog")
    expect(sheet.locator("mark")).to_be_in_viewport()
    sheet.get_by_role("button", name="Next claim").click()
    expect(highlights(page)).to_have_text(["Mooring costs €12."])
    sheet.get_by_role("button", name="Close").click()
    expect(page.locator(".chosen .mark")).to_be_focused()


@pytest.mark.parametrize("size", [WIDE, PHONE])
def test_a_disputed_claim_leads_to_both_sides(page, tmp_path, size):
    path = tmp_path / "report.html"
    path.write_text(to_html(reports.FULL, reports.reading_of), encoding="utf-8")
    page.set_viewport_size(size)
    page.goto(path.as_uri())
    page.get_by_role("link", name="Disputed").first.click()
    page.locator(".pane").get_by_role("link", name="See the conflict").click()
    expect(highlights(page)).to_have_text([reports.LONG, reports.OTHER])


def test_on_paper_the_quotes_are_notes(page, saved):
    page.goto(saved())
    page.emulate_media(media="print")
    expect(page.locator(".pane")).to_be_hidden()
    note = page.locator(".notes .note").nth(1)
    expect(note.locator("mark")).to_be_visible()
    expect(note).not_to_contain_text("长江", use_inner_text=True)


def test_with_scripts_off_a_mark_links_to_its_note(browser, saved):
    with browser.new_page(java_script_enabled=False) as plain:
        plain.goto(saved())
        plain.locator(".claim .mark").nth(1).click()
        expect(plain.locator(":target mark")).to_have_text("The fleet has 58 barges.")
        expect(plain.locator(":target mark")).to_be_in_viewport()


def test_a_long_audit_opens_at_its_first_problem_and_filters_by_verdict(page, saved):
    claims = tuple(
        claim(f"Claim {n}.", *FLEET, block=n, failure="contradicted" if n % 200 == 99 else None)
        for n in range(500)
    )
    page.goto(saved(replace(REPORT, kind="audit", sections=(Section("All", claims),))))
    expect(page.locator(".pane .said")).to_have_text("Claim 99.")
    page.get_by_role("button", name="Contradicted 3").click()
    shown = page.locator(".body .words:visible")
    expect(shown).to_have_text(["Claim 99.", "Claim 299.", "Claim 499."])
    page.locator(".pane [data-step='1']").click()
    expect(page.locator(".pane .position")).to_have_text("2 of 3")
