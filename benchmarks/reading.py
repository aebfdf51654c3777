"""How well and how fast files are read: `python -m benchmarks.reading DATA`."""

import asyncio
import json
import re
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import mean

from citewell.errors import UnreadableError
from citewell.readers.formats import read_bytes
from citewell.readers.pool import ReaderPool


def read(path):
    try:
        return read_bytes(path.read_bytes(), path.name).snapshot.text
    except UnreadableError as error:
        return f"refused: {error}"


def shingles(text):
    words = re.findall(r"\w+", text)
    return {tuple(words[n : n + 4]) for n in range(len(words) - 3)}


def phrases(folder):
    cases = json.loads((folder / "manifest.json").read_bytes())
    texts = {case["file"]: read(folder / case["file"]) for case in cases}
    missed = [c["file"] for c in cases if not c["phrase"] or c["phrase"] not in texts[c["file"]]]
    print(f"Files that yield their phrase: {len(cases) - len(missed)} of {len(cases)}")
    for name in missed:
        print(f"  {name}: {texts[name][:70]!r}")


def main_text(folder):
    scores = []
    for page in map(json.loads, (folder / "truth.jsonl").read_bytes().splitlines()):
        found, true = shingles(read(folder / page["file"])), shingles(page["text"])
        scores.append(2 * len(found & true) / (len(found) + len(true)))
    worst, *rest = sorted(scores)
    print(f"Main-text F1: {mean(scores):.3f} (worst page {worst:.2f}, the others {mean(rest):.3f})")


async def timed(label, paths):
    """Through a new pool, so the time includes starting its workers."""
    started = time.perf_counter()
    with closing(ReaderPool()) as pool:
        documents = await asyncio.gather(*map(pool.read_file, paths))
    size = sum(len(document.snapshot.text) for document in documents)
    print(f"{label}: {time.perf_counter() - started:.1f} s, {size:,} characters")


def speed(scratch):
    notes = [scratch / f"{number}.md" for number in range(5000)]
    for number, note in enumerate(notes):
        note.write_text(f"# Note {number}\n\nThe ferry leaves at **six**. It is back by noon.\n")
    asyncio.run(timed("5,000 small Markdown files", notes))


def main(data):
    phrases(data / "documents")
    main_text(data / "pages")
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
