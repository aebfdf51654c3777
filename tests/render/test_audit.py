import io
from dataclasses import replace

from rich.console import Console

from citewell.evidence.claims import Check, Claim
from citewell.evidence.report import Report, Section
from citewell.evidence.sources import Quote, Source
from citewell.recipes.audit.run import scored
from citewell.render.audit import audit_markdown, print_audit

QUOTE = Quote("S1", 0, 22, "It is 412 <b>m</b> [red]long", "p. 3")
RIGHT = Claim(text="It is long.", verdict="supported", cites=("S1",), quotes=(QUOTE,), line=1)
WRONG = replace(RIGHT, text="It is 421 m long.", line=9).with_checks(
    [Check("figures", "failed", "the source says 412 m", "contradicted")]
)
AUDIT = scored(
    Report(
        id="0123456789ab",
        question="draft.md",
        status="complete",
        kind="audit",
        sections=(Section("", (RIGHT, Claim(text="It is nice.", verdict="uncited"), WRONG)),),
        sources=(
            Source(id="S1", uri="bridge.pdf", title="Bridge", kind="file", sha256="a"),
            Source(id="S2", uri="https://example.org", title="Gone", kind="web", note="404"),
        ),
    )
)


def on_terminal(report):
    console = Console(file=io.StringIO(), width=100)
    print_audit(report, console)
    return console.file.getvalue()


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_the_score_then_the_problems_beside_what_the_source_says():
    for shown in (audit_markdown(AUDIT), on_terminal(AUDIT)):
        parts = ("1 of 3 claims (33%)", "Line 9", "421 m", "says 412 m", "S1, p. 3", "It is nice.")
        assert in_order(shown, *parts)


def test_the_terminal_names_a_dead_link_that_another_source_made_up_for():
    report = replace(AUDIT, sections=(Section("", (replace(RIGHT, cites=("S1", "S2")),)),))
    assert "https://example.org: 404" in on_terminal(report)
    assert "example.org" not in on_terminal(AUDIT)


def test_a_quote_is_only_text():
    assert r"412 \<b\>m\</b\> \[red\]long" in audit_markdown(AUDIT)
    assert QUOTE.text in on_terminal(AUDIT)


def test_markdown_lists_every_claim_and_source():
    parts = ("## Supported", "It is long.", "- [S1] Bridge, bridge.pdf", "(not read: 404)")
    assert in_order(audit_markdown(AUDIT), *parts, "Made by Citewell, run 0123456789ab")


def test_a_recheck_shows_the_old_quote_beside_the_new():
    changes = [
        {"change": "stands", "was": "supported", "quoted": [QUOTE.text]},
        {"change": "unchanged", "was": "uncited", "quoted": []},
        {"change": "contradicted", "was": "supported", "quoted": ["It was 421 m."]},
    ]
    extras = {"changes": changes, "changed_sources": ["S1"]}
    report = replace(AUDIT, kind="recheck", parent="ba9876543210", extras=extras)
    for shown in (audit_markdown(report), on_terminal(report)):
        assert in_order(shown, "ba9876543210", "stand: 1 of 2", "It was 421 m.", "S1, p. 3 says")


def test_a_reason_does_not_repeat_the_quote_under_it():
    def shown(quoted):
        reason = f"the source says otherwise: “{quoted}”; it is shorter"
        denied = WRONG.with_checks([Check("entailment", "failed", reason, "contradicted")])
        return on_terminal(replace(AUDIT, sections=(Section("", (denied,)),)))

    assert "Why: the source says otherwise; it is shorter" in shown(QUOTE.text)
    assert "Why: the source says otherwise; it is shorter" in shown("It is 412…")
    assert "otherwise: “It is short.”" in shown("It is short.")
