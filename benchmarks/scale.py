"""Large folders, through whole `citewell` processes: `python -m benchmarks.scale FOLDER WORK`.

FOLDER holds real text, such as Debian's documentation packages unpacked with `dpkg -x`. Its files
are drawn in a fixed random order, whatever their format, until they hold enough passages.
Its `.txt` files also fill a PDF of 1,000 pages and one large text file. To measure only those two,
give `--passages` with no number.
"""

import argparse
import json
import multiprocessing
import os
import random
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import psutil

from benchmarks.scale_files import ANSWER, PLANTED_PAGE, QUESTION, write_pdf, write_texts
from benchmarks.scale_jobs import passages_in
from citewell.control.cores import usable_cores

QUESTIONS = [
    "What does the autovacuum daemon do?",
    "How does the kernel choose which process to kill when it runs out of memory?",
    "What is the default protocol version of pickle?",
    "What is a grace period in RCU?",
    "How do I undo the last commit in Git?",
]
# Each warm process answers this first, untimed.
WARM_UP = "Which signals can a process not catch?"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run(home, *arguments):
    """Memory is the peak of the process and its children together."""
    environment = os.environ | {"CITEWELL_HOME": str(home), "CITEWELL_MODEL": "none"}
    command = [sys.executable, "-m", *map(str, arguments)]
    started, peak, cpu = time.perf_counter(), 0, {}
    with (
        (home.parent / "output").open("w+") as output,
        psutil.Popen(command, env=environment, stdout=output) as process,
    ):
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                # Sampled, because readers outlive their parent and so never count as its time.
                cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
                process.wait(0.05)
        seconds = time.perf_counter() - started
        output.seek(0)
        if not (printed := output.read()):
            raise SystemExit(f"Failed: {' '.join(command)}")
    return Cost(seconds, sum(cpu.values()), peak / 1e6, printed)


def ask(home, folder, question):
    return run(home, "citewell", "research", question, "--in", folder, "--json", "-q")


def job(home, *arguments):
    return run(home, "benchmarks.scale_jobs", *arguments)


def draw(source, work, sizes):
    """A folder for each size, each holding the smaller ones. They are kept for the next run."""
    folders = {size: work / f"text-{size}" for size in sizes}
    if all(folder.is_dir() for folder in folders.values()):
        return folders
    paths = sorted(path for path in source.rglob("*") if path.is_file() and not path.is_symlink())
    random.Random(0).shuffle(paths)
    drawn, total = [], 0
    with multiprocessing.Pool(usable_cores()) as pool:
        for path, passages in zip(paths, pool.imap(passages_in, paths, 8), strict=True):
            drawn.append((path, total))
            if (total := total + len(passages)) >= max(sizes):
                break
        else:
            raise SystemExit(f"{source} holds only {total:,} passages.")
    for size, folder in folders.items():
        for path in (path for path, before in drawn if before < size):
            copy = folder / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    return folders


def questions(home, folder, state):
    cold = [ask(home, folder, question)[:2] for question in QUESTIONS]
    warm = json.loads(job(home, "warm", folder, WARM_UP, *QUESTIONS).output)
    for process, costs in (("new", cold), ("warm", warm)):
        for unit, values in zip(("s", "CPU s"), zip(*costs, strict=True), strict=True):
            yield f"A question, {process} process{state}, {unit}", mean(values)


def measure(folder, home):
    """Each figure with its name."""
    yield "Files", sum(path.is_file() for path in folder.rglob("*"))
    bare = job(home, "bare-index", folder, home / "bare")
    yield "Passages", int(bare.output)
    yield "Reading and a bare word index, s", bare.seconds
    yield "Reading and a bare word index, CPU s", bare.cpu_seconds
    first = ask(home, folder, QUESTIONS[0])
    again = ask(home, folder, QUESTIONS[0])
    yield "First answer, s", first.seconds
    yield "The same question again, s", again.seconds
    yield "The difference, over the bare index", (first.seconds - again.seconds) / bare.seconds
    yield "First answer, CPU s", first.cpu_seconds
    yield "The same question again, CPU s", again.cpu_seconds
    yield "First answer, peak MB with the readers", first.megabytes
    yield from questions(home, folder, "")
    job(home, "fill-vectors", folder)
    yield from questions(home, folder, ", all embedded")
    changed = min(folder.rglob("*.txt"))
    original = changed.read_bytes()
    try:
        changed.write_bytes(original + b"\n\nThe ferry leaves at six.\n")
        after = ask(home, folder, QUESTIONS[0])
    finally:
        changed.write_bytes(original)
    yield "The first question after a file has changed, s", after.seconds
    yield "The first question after a file has changed, CPU s", after.cpu_seconds


def large_files(source, work, megabytes):
    """The first answer on each, from an empty home. The answer is one sentence planted in it."""
    shutil.rmtree(place := work / "large", ignore_errors=True)
    place.mkdir(parents=True)
    one, many = write_texts(source, place, megabytes)
    for name, path, page in (
        ("A PDF of 1,000 pages", write_pdf(source, place), f"p. {PLANTED_PAGE}"),
        (f"{megabytes} MB of text in one file", one, ""),
        ("The same text in files of 100 kB", many, ""),
    ):
        cost = ask(place / f"home-{path.name}", path, QUESTION)
        claims = json.loads(cost.output)["sections"][0]["claims"]
        quotes = [quote for claim in claims for quote in claim["quotes"]]
        found = any(q["text"] == ANSWER and page in (q["locator"] or "") for q in quotes)
        cells = f"{cost.seconds:.0f} s | {cost.cpu_seconds:.0f} CPU s | {cost.megabytes:.0f} MB"
        print(f"| {name} | {cells} | {'found' if found else 'MISSED'} |")


def folders_of(source, work, sizes):
    columns = []
    for size, folder in draw(source, work, sizes).items():
        shutil.rmtree(home := work / f"home-{size}", ignore_errors=True)
        columns.append({})
        for name, value in measure(folder, home):
            print(f"{size:,}: {name}: {value:.2f}", file=sys.stderr)
            columns[-1][name] = value
    for name in columns[0]:
        values = [column[name] for column in columns]
        cells = [f"{value:,.0f}" if value >= 100 else f"{value:.2f}" for value in values]
        print(f"| {name} | {' | '.join(cells)} | {values[-1] / values[0]:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--passages", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--megabytes", type=int, default=40, help="of the large text file")
    options = parser.parse_args()
    work = options.work.resolve()
    print(f"Load average {psutil.getloadavg()[0]:.1f} on {usable_cores()} cores")
    if options.passages:
        folders_of(options.folder, work, options.passages)
    large_files(options.folder, work, options.megabytes)
    print(f"Load average {psutil.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
