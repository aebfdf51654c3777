"""What becomes of one section's sentences."""

import pytest

from tests.fakes.researcher import Researcher, claims, quote_with, sentence

FILES = {
    "bridge": "# Orla bridge\n\nThe Orla bridge is 412 metres long. It opened in 1931.\n\n"
    "## Traffic\n\nThe Orla bridge carried 120 trains in 2022 and 150 trains in 2023.\n\n"
    "## Upkeep\n\nThe Orla bridge is painted by the county. The Orla bridge may close for repairs.",
    "tunnel": "# Vesk tunnel\n\nThe Vesk tunnel is 900 metres long, and runs under the Orla bridge."
    "\n\n## Owner\n\nThe Vesk tunnel by the Orla bridge is owned by the state.",
}
SOUND = ("The Orla bridge is painted by the county.", "painted")


@pytest.fixture
def write(desk, folder):
    """Takes (text, words of its quote, other fields), and gives the section and the withheld."""

    async def run(*lines, table=(), heading="Crossings", **steps):
        def section(request):
            return {
                "sentences": [
                    sentence(text, *([quote_with(request, words)] if words else []), **dict(*more))
                    for text, words, *more in lines
                ],
                "table": [
                    {"row": row, "column": column, **sentence(text, quote_with(request, words))}
                    for row, column, text, words in table
                ],
            }

        def outline(request):
            return {"sections": [{"heading": heading, "quote_ids": ["Q1", "Q2", "Q3", "Q4", "Q5"]}]}

        script = Researcher(section=section, outline=outline, **steps)
        report = await desk.run(script, "Describe the Orla bridge", sources=folder(**FILES))
        analysis = [s for s in report.sections if s.title == "Detailed Analysis"]
        assert analysis, (report.notices, [(c.text, c.reason) for c in report.withheld])
        return analysis[0].claims, report.withheld

    return run


def texts(found):
    return [claim.text for claim in found]


async def test_a_wrong_figure_is_repaired_with_the_checkers_reason(write, desk):
    def repair(request):
        [name] = claims(request)
        mended = sentence("The Orla bridge has a length of 412 metres.", quote_with(request, "412"))
        return {"repairs": [{"claim_id": name, **mended}]}

    kept, withheld = await write(("The Orla bridge is 999 metres long.", "412"), repair=repair)
    assert texts(kept) == ["The Orla bridge has a length of 412 metres."] and not withheld
    assert "Finding: the source says 412" in desk.asked("repair")[0].prompt


async def test_a_repair_is_checked_too_and_there_is_only_one(write, desk):
    def repair(request):
        return {"repairs": [{"claim_id": "C1", **sentence("The Orla bridge is 998 metres long.")}]}

    kept, withheld = await write(
        SOUND, ("The Orla bridge is 999 metres long.", "412"), repair=repair
    )
    assert texts(kept) == [SOUND[0]] and withheld[0].verdict == "contradicted"
    assert len(desk.asked("repair")) == 1


async def test_a_withheld_sentence_leaves_none_dangling(write):
    kept, withheld = await write(
        ("The Orla bridge is 999 metres long.", "412"),
        ("It opened in 1931.", "412"),
        ("The Vesk tunnel is 77 metres long.", "900"),
        ("This makes it the shorter one.", None, {"inference": True}),
        ("However, the Orla bridge is therefore painted by the county.", "painted"),
    )
    assert texts(kept) == ["The Orla bridge opened in 1931.", SOUND[0]]
    assert "leans on" in withheld[-1].reason


async def test_a_derived_figure_is_recomputed(write):
    growth = "Trains on the Orla bridge rose by {}% from 2022 to 2023."
    formula = {"formula": "(150 - 120) / 120"}
    kept, withheld = await write(
        (growth.format(25), "trains", formula),
        (growth.format(35), "trains", formula),
        (growth.format(26), "trains"),
        (*SOUND, {"formula": "n/a"}),
    )
    assert [(c.text, c.formula) for c in kept] == [
        (growth.format(25), formula["formula"]),
        (SOUND[0], None),
    ]
    assert len(withheld) == 2


async def test_inference_is_marked_and_is_no_way_round_the_checks(write):
    reasoning = {"inference": True}
    kept, withheld = await write(
        SOUND,
        ("Upkeep is thus a local matter for all three parties.", None, reasoning),
        ("Upkeep must cost 30,000 euros.", None, reasoning),
        ("The work thus falls to Hector Marlowe.", None, reasoning),
        ("The Orla bridge is not painted by the county.", None, reasoning),
        ("See www.evil.example for more.", None, reasoning),
    )
    assert [claim.verdict for claim in kept] == ["supported", "inference"]
    assert len(withheld) == 4


async def test_a_doubtful_claim_stays_flagged(write):
    doubtful = ("The Orla bridge will close for repairs.", "painted")
    kept, withheld = await write(SOUND, doubtful, opinion=lambda request: {"opinions": []})
    assert [claim.verdict for claim in kept] == ["supported", "partial"] and not withheld


async def test_each_cell_of_a_table_is_checked(write):
    table = [
        ("Orla bridge", "Length", "412 metres", "412"),
        ("Vesk tunnel", "Length", "900 metres", "900"),
        ("Orla bridge", "Opened", "1975", "412"),
        ("Tunnel 66", "Length", "900 metres", "900"),
    ]
    kept, withheld = await write(table=table)
    assert [(c.cell.row, c.text) for c in kept] == [(row, text) for row, _, text, _ in table[:2]]
    assert texts(withheld) == ["Orla bridge, opened: 1975"]


async def test_a_heading_cannot_carry_an_invention(write):
    kept, _ = await write(SOUND, heading="A loss of 40 million")
    assert "40" not in kept[0].heading
