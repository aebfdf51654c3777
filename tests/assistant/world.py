"""A model, a search engine, its pages and a weather service on loopback, and a chat with them."""

from contextlib import contextmanager
from datetime import date
from pathlib import Path

from citewell.assistant.chat import ChatOptions, reply
from citewell.control.events import Events
from citewell.evidence.words import terms
from citewell.parts import Parts
from citewell.settings import load_settings
from tests.fakes.language_models import Answer, in_turn, language_model
from tests.fakes.search import Hit, Search
from tests.fakes.server import serve
from tests.fakes.sites import Sites, article
from tests.fakes.weather import weather_service

LARKSPUR = str(Path(__file__).parents[2] / "examples" / "larkspur")
MODEL = "openai:scripted"
PAGES = {
    "Veldmark Bridge": (
        "The Veldmark Bridge is a road bridge over the river Oss. It is 412 metres long.",
        "The bridge was designed by Ilse Tarnow and opened in 1962.",
    ),
    "Kestrup Viaduct": ("The Kestrup Viaduct carries a railway. It is 1.2 km long.",),
}


def calls(name, **arguments):
    return Answer(calls=[(name, arguments)])


@contextmanager
def running():
    engine = Search(list)
    with (
        language_model(None) as model,
        weather_service() as weather,
        Sites() as sites,
        serve(engine) as engine.base,
    ):
        yield model, weather, sites, engine


class World:
    def __init__(self, servers, monkeypatch):
        self.model, self.weather, self.sites, self.engine = servers
        self.hits = [self.page(title, *text) for title, text in PAGES.items()]
        self.engine.find = lambda q: [h for h in self.hits if {*terms(h.title)} <= {*terms(q)}]
        variables = self.model.environment("openai") | self.weather.environment()
        variables |= {"SEARXNG_URL": f"{self.engine.base}/searxng", "CITEWELL_ALLOW_PRIVATE": "1"}
        variables |= {"CITEWELL_EMBEDDER": "none", "CITEWELL_FETCH_SECONDS": "300"}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("citewell.assistant.clock.today", lambda: date(2026, 3, 14))

    def page(self, title, *text):
        return Hit(self.sites.add(f"/{title.split()[0]}", article(title, *text)), title, text[0])

    def script(self, *replies):
        self.model.script = in_turn(*replies)

    @staticmethod
    def parts(origin="user"):
        return Parts(load_settings(), Events(), origin)

    async def ask(self, message, *replies, hooks=None, origin="user", **options):
        """With no `replies`, there is no model."""
        self.script(*replies)
        options = {"thread": "test", "model": MODEL if replies else "none", **options}
        turn = await reply(message, ChatOptions(**options), self.parts(origin), **(hooks or {}))
        # A failing test then shows why a sentence was withheld.
        print(turn.extras["answer"], [(c.text, c.reason) for c in turn.withheld], turn.notices)
        return turn

    @property
    def prompt(self):
        """All that the model was last sent."""
        return "\n".join(message["text"] for message in self.model.requests[-1].messages)
