"""Chromium from PATH, driven by Playwright. Import both `browser` and `page` into a test module."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

WIDE = {"width": 1360, "height": 860}
PHONE = {"width": 390, "height": 800}
_PATIENCE_MS = 90_000
_OFFLINE = (
    "--disable-background-networking --disable-component-update --disable-sync --disable-quic "
    "--disable-gpu --no-first-run"
).split()


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE)


# No wider scope: while it lives, Playwright keeps an event loop running that breaks async tests.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=_PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Fails the test on any script error, console error or breach of the security policy.

    A test that makes a request fail names the browser's complaint in `page.expected`.
    """
    context = browser.new_context(viewport=WIDE, permissions=["clipboard-read", "clipboard-write"])
    page, errors = context.new_page(), []
    page.set_default_timeout(_PATIENCE_MS)
    page.expected, page.requested = [], []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.add_init_script(
        "addEventListener('securitypolicyviolation', (e) => console.error(e.violatedDirective))"
    )
    yield page
    context.close()
    assert [error for error in errors if not any(one in error for one in page.expected)] == []
