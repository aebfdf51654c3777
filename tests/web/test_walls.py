import pytest

from citewell.evidence.sources import Document, Snapshot
from citewell.web.walls import is_wall

BANNER = "We use cookies to improve your experience.\n\nAccept all\n\nManage preferences"


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Just a moment...", "shop.example"),
        ("Attention Required! | Gatekeeper", "This site is protected from online attacks."),
        ("404 Not Found", "The page may have been moved or taken down."),
        ("Page not found | Harbour News", "Try the search box or the front page."),
        ("shop.example", "Verifying you are human. This may take a few seconds.\n\nRay ID: 8a1f"),
        ("App", "You need to enable JavaScript to run this app."),
        ("News", BANNER),
        ("News", BANNER + "\n\nOur partners may store data on your device to measure ads." * 40),
        ("Zeitung", "Wir verwenden Cookies. Bitte treffen Sie eine Auswahl, um fortzufahren."),
        ("The bridge story", "# The bridge story\n\nSubscribe to continue reading.\n\nSign in"),
    ],
)
def test_walls(title, text):
    assert is_wall(Document(Snapshot(text), title))


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Bridge", "It is long."),
        ("Bridge", f"The Harbour Bridge is 412 metres long.\n\n{BANNER}"),
        ("橋", f"この橋の長さは四百十二メートルで、千九百三十二年に開通した。\n\n{BANNER}"),
        ("Forbidden City", "It was built in Beijing."),
        ("Access denied to inspectors", "The plant turned them away."),
        ("404 people rescued", "All are well."),
        ("Are you a robot?", "The history of the captcha begins in 1997. " * 100),
        (
            "Banners",
            "Most banners say “we use cookies”. A 2024 study of 900 sites found one on 80%.",
        ),
    ],
)
def test_pages(title, text):
    assert not is_wall(Document(Snapshot(text), title))
