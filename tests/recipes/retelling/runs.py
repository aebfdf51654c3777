"""Finished runs to retell, stored as any other kind of work would leave them."""

from dataclasses import replace

from citewell.api.podcast import create_podcast, do_podcast
from citewell.api.post import create_post, do_post
from citewell.control.events import Events
from citewell.evidence.claims import Check, Claim
from citewell.evidence.report import FINDINGS, SUMMARY, Report, Section
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.parts import Parts
from citewell.settings import load_settings

FACTS = (
    "The Harbour Bridge is 412 metres long.",
    "The Harbour Bridge opened to traffic in 1932.",
    "A toll of $4.50 is charged for each car.",
    "Cyclists have their own lane on the western side.",
    "Painting the steel arch takes a crew about ten years.",
    "Trains cross on two tracks beside the road.",
    "The granite pylons carry none of the load.",
)


def parts():
    return Parts(load_settings(), Events())


def source(text, uri="/home/ann/work/bridge.md", title="Bridge notes", name="S1"):
    kind = "web" if uri.startswith("http") else "file"
    reading = Reading.of(Document(Snapshot(text), title), uri, kind)
    return replace(reading, source=replace(reading.source, id=name))


def claim(reading, quoted, text=None, **fields):
    start = reading.snapshot.text.index(quoted)
    quote = reading.quote(start, start + len(quoted))
    made = Claim(text=text or quoted, cites=(quote.source,), quotes=(quote,))
    return replace(made.with_checks([Check("entailment", "passed")]), **fields)


def stored(sections, readings, question="How long is the Harbour Bridge?", **fields):
    runs = parts().store.runs
    run = runs.create(fields.get("kind", "research"), question, "{}")
    lease = runs.acquire(run.id)
    runs.keep(lease, [reading.snapshot for reading in readings])
    report = Report(
        id=run.id,
        question=question,
        sections=tuple(Section(title, tuple(claims)) for title, claims in sections.items()),
        sources=tuple(reading.source for reading in readings),
        **{"status": "complete", **fields},
    )
    runs.finish(lease, report)
    return run.id


def quoting(*facts, uri="/home/ann/work/bridge.md", title="Bridge notes", **fields):
    """A run with no model: the first fact is its summary, and the others its findings."""
    reading = source("\n\n".join(facts or FACTS), uri, title)
    first, *others = (claim(reading, f, block=n) for n, f in enumerate(facts or FACTS))
    return stored({SUMMARY: [first], FINDINGS: others}, [reading], **fields)


async def podcast_of(run_id, **options):
    return await do_podcast(await create_podcast(run_id, parts(), **options), parts())


async def post_of(run_id, **options):
    return await do_post(await create_post(run_id, parts(), **options), parts())


def script(podcast):
    return " ".join(turn["text"] for turn in podcast.extras["podcast"]["turns"])


def text(post):
    return post.extras["post"]["text"]
