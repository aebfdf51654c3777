"""Parses a folder of reports: are all their addresses found, and does the time grow linearly?

Usage: python -m benchmarks.report_parsing FOLDER
"""

import re
import sys
import time
from pathlib import Path

from citewell.recipes.audit.parse import parse

# Found without the parser, so that the two can disagree.
ADDRESS = re.compile(r"https?://[^\s)\]]+")


def main(folder: Path) -> None:
    texts = {path.name: path.read_text("utf-8") for path in sorted(folder.glob("*.md"))}
    for name, text in texts.items():
        claims = list(parse(text).statements())
        written = set(ADDRESS.findall(text))
        found = written & {citation.address for claim in claims for citation in claim.citations}
        print(f"{name}: {len(claims)} claims, {len(found)} of {len(written)} addresses tied to one")
    joined = "\n\n".join(texts.values()) + "\n\n"
    for megabytes in (0.5, 5):
        text = joined * int(megabytes * 1_000_000 / len(joined.encode()))
        started = time.process_time()
        parse(text)
        print(f"{len(text.encode()) / 1e6:.2f} MB: {time.process_time() - started:.2f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
