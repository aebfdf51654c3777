"""What a scripted writer gets past the checks: `python -m benchmarks.writing [DATA]`.

With DATA, also the calls and tokens of a standard and a deep run over its `peps`.
"""

import asyncio
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

from citewell.api.request import ResearchRequest
from citewell.api.research import start_research
from citewell.api.team import open_asker
from citewell.control.budget import Budget
from citewell.control.events import Events
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.loop.findings import Note, Query
from citewell.loop.journal import Journal
from citewell.loop.model.editor import Editor
from citewell.loop.model.effort import EFFORTS
from citewell.loop.model.fallback import Fallback
from citewell.loop.model.lines import Place, Sentence, sentence_lines
from citewell.loop.model.quotebook import Quotebook
from citewell.loop.model.repair import Repairer
from citewell.loop.model.vetting import Vetter
from citewell.parts import Parts
from citewell.ranking.passages import Passage
from citewell.settings import load_settings
from tests.fakes.language_models import language_model
from tests.fakes.researcher import Researcher, claims, first_sentence, plan, quotes, sentence

CASES = Path(__file__).parent / "cases" / "planted_faults.jsonl"
FAULT_SHARE = 0.3
REPORTS = 3
NUMBER = re.compile(r"\d[\d,.]*\d|\d")


def faults(cases):
    """Each case's own fault, and for every third case one of a kind that only a writer makes."""
    for number, case in enumerate(cases):
        name, sound = f"Q{number + 1}", case["faithful"].rstrip(".")
        known = NUMBER.findall(f"{case['source']} {case['faithful']}")
        is_invented = set(NUMBER.findall(case["faulty"])) - set(known)
        yield "figure" if is_invented else "other", Sentence(case["faulty"], [name])
        planted = [
            ("address", Sentence(f"{sound}, as https://example.org/{number} shows.", [name])),
            ("figure", Sentence(f"{sound}, at a cost of {7001 + number} euros.", [name])),
            ("figure", Sentence(f"That comes to {7001 + number} in all.", [], inference=True)),
            ("other", Sentence(f"{sound}, as is known.", ["Q9999"])),
        ]
        if number % 3 == 0:
            yield planted[number // 3 % len(planted)]


def agreeing(request):
    return {
        "opinions": [{"claim_id": n, "reason": "", "verdict": "supported"} for n in claims(request)]
    }


async def planted_faults(parts):
    """The writer mends nothing when asked, and as a second opinion approves of everything."""
    cases = [json.loads(line) for line in CASES.read_bytes().splitlines()]
    readings, notes = {}, []
    for number, case in enumerate(cases, 1):
        text = case["source"]
        reading = Reading.of(Document(Snapshot(text)), f"case-{number}", "file", "Source")
        source = replace(reading.source, id=f"S{number}")
        readings[source] = replace(reading, source=source)
        notes.append(Note(Passage(source, 0, len(text), text), Query("", ""), 1.0))
    book = Quotebook(notes)
    vetter = Vetter(await parts.checker(), book, readings.__getitem__, "")
    sound = [("sound", Sentence(c["faithful"], [f"Q{n}"])) for n, c in enumerate(cases, 1)]
    faulty = list(faults(cases))
    random.Random(0).shuffle(faulty)
    each = round(len(sound) * FAULT_SHARE / (1 - FAULT_SHARE))
    totals, kept, unflagged = Counter(), Counter(), Counter()
    for report in range(REPORTS):
        written = sound + faulty[report * each : (report + 1) * each]
        lines = {
            line: kind
            for block, (kind, one) in enumerate(written)
            for line in sentence_lines([one], Place(str(block), block=block))
        }
        edited = await (await editor(parts, vetter, book)).edit(list(lines))
        kinds = {line.place: kind for line, kind in lines.items()}
        totals.update(lines.values())
        kept.update(kinds[entry.line.place] for entry in edited.kept)
        unflagged.update(kinds[entry.line.place] for entry in edited.supported)
    for kind, total in totals.items():
        print(f"{kind}: {total} written, {kept[kind]} in the body, {unflagged[kind]} unflagged")


async def editor(parts, vetter, book):
    runs = parts.store.runs
    lease = runs.acquire(runs.create("research", "Planted faults", "{}").id)
    journal = Journal(runs, parts.store.snapshots, lease, parts.events)
    asker = await open_asker("anthropic", journal, Budget(), parts)
    repairer = Repairer(asker, Fallback(parts.events), EFFORTS["standard"], book)
    return Editor(vetter, repairer, asker, ())


def greedy(folder):
    """Searches for the titles, keeps every quote, and gets every eighth sentence wrong."""
    titles = [title(path) for path in sorted(folder.iterdir())[::3]]
    turns = count()

    def queries(request):
        found = plan(*(titles[next(turns) % len(titles)] for _ in range(8)))
        for number, search in enumerate(found["searches"]):
            search["sub_question"] = f"What of {found['searches'][number % 3]['query']}?"
        return found

    def outline(request):
        names = list(quotes(request))
        most = int(re.search(r"at most (\d+) sections", request.prompt)[1])
        themes = [
            {"heading": f"Theme {'i' * (n + 1)}", "quote_ids": names[n::most]} for n in range(most)
        ]
        return {"sections": themes}

    def section(request):
        shown = enumerate(quotes(request).items(), 1)
        most = int(re.search(r"up to (\d+) sentences", request.prompt)[1])
        texts = [
            (first_sentence(text) if n % 8 else "It cost 98765 euros.", q) for n, (q, text) in shown
        ]
        return {"sentences": [sentence(*pair) for pair in texts[:most]]}

    return Researcher(plan=queries, outline=outline, section=section)


def title(path):
    return re.search(r"^Title: (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)[1]


async def whole_run(parts, folder, depth):
    question = "Describe how Python has changed"
    request = ResearchRequest(
        question=question, sources=(str(folder),), model="anthropic", depth=depth
    )
    report = await start_research(request, parts)
    supported = sum(claim.verdict == "supported" for claim in report.claims())
    print(
        f"{depth}: {report.metrics.llm_calls} calls, {report.metrics.input_tokens:,} input tokens, "
        f"{len(report.sources)} sources, {supported} supported claims"
    )


async def main(data):
    with (
        tempfile.TemporaryDirectory() as home,
        language_model(Researcher(opinion=agreeing)) as fake,
    ):
        os.environ.update(
            fake.environment("anthropic"), CITEWELL_HOME=home, CITEWELL_EMBEDDER="none"
        )
        await planted_faults(Parts(load_settings(), Events()))
        for depth in ("standard", "deep") if data else ():
            fake.script = greedy(data / "peps")
            await whole_run(Parts(load_settings(), Events()), data / "peps", depth)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else None))
