from citewell.evidence.claims import Claim
from citewell.evidence.report import Report, Section
from citewell.render.summary import answer_of


def test_an_answer_keeps_the_flags_of_its_claims():
    claims = (
        Claim(text="It is long.", verdict="supported"),
        Claim(text="So.", verdict="inference"),
    )
    report = Report(id="", question="?", status="complete", sections=(Section("Summary", claims),))
    assert answer_of(report) == "It is long. So. [inference]"
