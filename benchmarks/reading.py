"""Whether files yield their phrase, and main-text F1: `python -m benchmarks.reading DATA`."""

import json
import re
import sys
from pathlib import Path

from citewell.errors import UnreadableError
from citewell.readers.formats import read_bytes


def read(path):
    try:
        return read_bytes(path.read_bytes(), path.name).snapshot.text
    except UnreadableError as error:
        return f"refused: {error}"


def shingles(text):
    words = re.findall(r"\w+", text)
    return {tuple(words[n : n + 4]) for n in range(len(words) - 3)}


def main(data):
    for case in json.loads((data / "documents/manifest.json").read_bytes()):
        text = read(data / "documents" / case["file"])
        if not case["phrase"] or case["phrase"] not in text:
            print(case["file"], repr(text[:70]))
    scores = []
    for page in map(json.loads, (data / "pages/truth.jsonl").read_bytes().splitlines()):
        found, true = shingles(read(data / "pages" / page["file"])), shingles(page["text"])
        scores.append(2 * len(found & true) / (len(found) + len(true)))
    print(f"Main-text F1 {sum(scores) / len(scores):.3f}, worst page {min(scores):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
