"""What `benchmarks.scale` runs in processes of their own. Each imports only what it needs."""

import json
import multiprocessing
import sys
import time
from pathlib import Path

from citewell.control.cores import usable_cores
from citewell.errors import UnreadableError
from citewell.evidence.sources import Reading, Source
from citewell.ranking.passages import split_passages
from citewell.readers.formats import read_bytes


def passages_in(path):
    try:
        snapshot = read_bytes(path.read_bytes(), path.name).snapshot
    except UnreadableError:
        return []
    source = Source(uri=str(path), title="", kind="file")
    return [passage.text for passage in split_passages(Reading(source, snapshot))]


def bare_index(folder, index):
    """The baseline: every core reads and splits, tantivy makes the terms, and nothing is stored."""
    import tantivy

    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    with multiprocessing.Pool(usable_cores()) as pool:
        files = pool.imap_unordered(passages_in, paths, 8)
        Path(index).mkdir(parents=True)
        schema = tantivy.SchemaBuilder().add_text_field("text").build()
        writer, count = tantivy.Index(schema, index).writer(), 0
        for passages in files:
            count += len(passages)
            for text in passages:
                writer.add_document(tantivy.Document(text=text))
    writer.commit()
    return count


def warm(folder, *questions):
    """The seconds and CPU seconds of each question but the first."""
    import citewell

    seconds = []
    for question in questions:
        started, cpu = time.perf_counter(), time.process_time()
        citewell.research(question, sources=[folder])
        seconds.append((time.perf_counter() - started, time.process_time() - cpu))
    return seconds[1:]


def fill_vectors(folder):
    """Does what `citewell index` does, with random vectors: real ones cost as much to search."""
    import asyncio

    import numpy as np

    from citewell.control.events import Events
    from citewell.parts import Parts
    from citewell.settings import load_settings

    def embed(texts):
        vectors = random.standard_normal((len(texts), width), dtype=np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    parts, random = Parts(load_settings(), Events()), np.random.default_rng(0)
    embedder = asyncio.run(parts.embedder())
    width = embedder.embed(["text"]).shape[1]
    embedder.embed = embed
    return asyncio.run(parts.corpus([folder], complete=True)).size


if __name__ == "__main__":
    jobs = {"bare-index": bare_index, "warm": warm, "fill-vectors": fill_vectors}
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:])))
