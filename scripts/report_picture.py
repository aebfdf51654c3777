"""Makes docs/report-view.png from a real run on examples/larkspur.

    python scripts/report_picture.py

It needs the `dev` extra and chromium on PATH. The picture was made with the fonts Inter and
Charis SIL installed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
QUESTION = "Who leads the team that runs the billing service?"
CHOSEN = "It is run by"


def save_report(path: Path) -> None:
    sources = ROOT / "examples" / "larkspur"
    options = ["--in", str(sources), "--model", "none", "-o", str(path)]
    subprocess.run(
        [sys.executable, "-m", "citewell", "research", QUESTION, *options],
        env={**os.environ, "CITEWELL_HOME": str(path.parent / "home")},
        check=True,
    )


def photograph(report: Path, picture: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(
            viewport={"width": 1240, "height": 712},
            device_scale_factor=1.5,
            reduced_motion="reduce",
        )
        page.goto(report.as_uri())
        page.locator(".claim .words", has_text=CHOSEN).first.click()
        page.screenshot(path=picture)


with tempfile.TemporaryDirectory() as scratch:
    save_report(Path(scratch, "report.html"))
    photograph(Path(scratch, "report.html"), ROOT / "docs" / "report-view.png")
