from pathlib import Path

import pytest

from citewell.api.request import ResearchRequest
from citewell.api.research import start_research
from citewell.control.events import Events
from citewell.inference.language import client
from citewell.parts import Parts
from citewell.settings import load_settings
from tests.fakes.language_models import language_model
from tests.fakes.researcher import Researcher, step_of

LARKSPUR = Path(__file__).parents[3] / "examples" / "larkspur"
DEMO = "Who leads the team that runs the billing service?"


class Desk:
    """Runs research against the fake model, and keeps what that was asked and what was shown."""

    question, larkspur = DEMO, LARKSPUR

    def __init__(self, fake):
        self.fake, self.events = fake, []

    def parts(self):
        return Parts(load_settings(), Events(self.events.append))

    async def run(self, script=None, question=DEMO, **request):
        self.fake.script = script or Researcher()
        request = {"sources": (str(LARKSPUR),), "model": "anthropic", **request}
        return await start_research(ResearchRequest(question=question, **request), self.parts())

    def asked(self, step):
        return [request for request in self.fake.requests if step_of(request) == step]

    @staticmethod
    def body(report):
        return " ".join(claim.text for claim in report.claims())

    @staticmethod
    def answers_demo(report):
        summary = report.sections[0].claims
        return any("Ingrid Vasko" in c.text and c.verdict == "supported" for c in summary)


@pytest.fixture
def server():
    with language_model(None) as fake:
        yield fake


@pytest.fixture
def desk(server, monkeypatch):
    for name, value in (server.environment("anthropic") | server.environment("openai")).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("CITEWELL_EMBEDDER", "none")
    monkeypatch.setattr(client, "BACKOFF_SECONDS", (0.001,))
    return Desk(server)


@pytest.fixture
def folder(tmp_path):
    def write(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.md").write_text(text, encoding="utf-8")
        return (str(tmp_path),)

    return write
