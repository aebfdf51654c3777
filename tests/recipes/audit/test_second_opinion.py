import citewell
from tests.fakes.language_models import language_model
from tests.fakes.researcher import Researcher


def test_a_model_settles_an_unchecked_claim_but_not_a_wrong_figure(tmp_path, monkeypatch):
    source = tmp_path / "mill.txt"
    source.write_text("The mill grinds wheat and barley for the village. The mill has 12 workers.")
    draft = "The mill grinds barley. The mill has 21 workers."
    monkeypatch.setenv("CITEWELL_ENTAILMENT_MODEL", "none")
    alone = citewell.verify(draft, [source])
    with language_model(Researcher()) as fake:
        for name, value in fake.environment("anthropic").items():
            monkeypatch.setenv(name, value)
        helped = citewell.verify(draft, [source], model="anthropic")
    assert [claim.verdict for claim in alone.claims()] == ["unchecked", "contradicted"]
    assert [claim.verdict for claim in helped.claims()] == ["supported", "contradicted"]
    assert helped.metrics.llm_calls == 1
    assert helped.extras["score"] != alone.extras["score"]
