import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from citewell.errors import UnreadableError
from citewell.readers import pieces
from citewell.readers import pool as pool_module
from citewell.readers.limits import ReadLimits
from citewell.readers.pool import ReaderPool
from citewell.readers.refusals import NotADocumentError
from tests.readers.files import read

# A real worker whose parser fails as the file's name says.
FAULTY = """
import os, re, sys, time
sys.path += sys.argv[1:]
from citewell.readers import formats, worker
real = formats.read_bytes
def faulty(data, name, **options):
    if name in ("hang", "sleep"):
        open(data, "w").write(str(os.getpid()))
        time.sleep(600) if name == "sleep" else re.match("(a+)+b", "a" * 99)
    if name == "crash":
        os._exit(139)
    if name == "noisy":
        print("warning", flush=True)
    return real(data, name, **options)
formats.read_bytes = faulty
worker.main()
"""


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(pool_module, "_START", FAULTY)
    with closing(ReaderPool()) as pool:
        yield pool


@pytest.fixture
def sign(tmp_path):
    """The file in which a stuck worker leaves its process id."""
    return tmp_path / "pid"


async def stuck_worker(sign):
    while not (sign.exists() and sign.read_text()):
        await asyncio.sleep(0.02)
    return psutil.Process(int(sign.read_text()))


async def ended(process):
    try:
        while process.status() != psutil.STATUS_ZOMBIE:
            await asyncio.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
    return True


async def title(pool, words="Plan"):
    return (await pool.read_bytes(f"# {words}".encode(), "a.md")).title


async def test_a_refusal_keeps_its_kind(pool):
    with pytest.raises(NotADocumentError, match="image"):
        await pool.read_bytes(b"GIF89a")
    assert await title(pool) == "Plan"


async def test_a_crash_costs_one_file(pool):
    reads = [title(pool, "A"), pool.read_bytes(b"x", "crash"), title(pool, "B"), title(pool, "C")]
    first, crashed, *rest = await asyncio.gather(*reads, return_exceptions=True)
    assert [first, *rest] == ["A", "B", "C"]
    assert isinstance(crashed, UnreadableError) and "crashed" in str(crashed)


async def test_a_parser_that_prints_garbles_nothing(pool):
    assert (await pool.read_bytes(b"Plan", "noisy")).snapshot.text == "Plan"


async def test_a_parser_stuck_in_c_is_ended(pool, sign):
    hasty = ReaderPool(ReadLimits(seconds=0.3))
    with closing(hasty), pytest.raises(UnreadableError, match=r"more than 0\.3 s"):
        await hasty.read_bytes(bytes(sign), "hang")


async def test_cancelling_a_read_ends_its_worker(pool, sign):
    read = asyncio.create_task(pool.read_bytes(bytes(sign), "hang"))
    worker = await stuck_worker(sign)
    read.cancel()
    assert await asyncio.wait_for(ended(worker), 60)
    assert await title(pool) == "Plan"


async def test_closing_fails_the_reads_under_way(pool, sign):
    read = asyncio.create_task(pool.read_bytes(bytes(sign), "hang"))
    await stuck_worker(sign)
    pool.close()
    with pytest.raises(UnreadableError, match="stopped"):
        await read
    assert await title(pool) == "Plan"


async def test_workers_end_with_a_killed_parent(sign):
    program = (
        "import asyncio, sys; from citewell.readers import pool; pool._START = sys.argv[1]; "
        "asyncio.run(pool.ReaderPool().read_bytes(sys.argv[2].encode(), 'sleep'))"
    )
    with subprocess.Popen([sys.executable, "-c", program, FAULTY, sign]) as parent:
        try:
            worker = await asyncio.wait_for(stuck_worker(sign), 60)
        finally:
            parent.kill()
    assert await asyncio.wait_for(ended(worker), 60)


def test_one_pool_serves_several_event_loops(pool):
    names = [f"Plan {number}" for number in range(12)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda name: asyncio.run(title(pool, name)), names)) == names


SECTION = "# Quay {0}\n\nIt is [deep](http://a.example/{0})\nand é.\n\n```\nx\n\ny = {0}\n```\n\n"


@pytest.mark.parametrize(
    ("name", "content", "is_divided"),
    [
        ("a.md", "".join(map(SECTION.format, range(99))).encode(), True),
        ("a.txt", b"The quay is\r\nnew.\r\n\r\n" * 300 + b"\r\n" * 900, True),
        ("a.txt", "The quay is\nnew.\n\n".encode("utf-16") * 300, False),
        ("a.csv", b"Port,Depth\n" + b"Hull,12\n" * 600, False),
    ],
    ids=["markdown", "text", "utf-16", "table"],
)
async def test_a_large_file_reads_as_it_would_whole(monkeypatch, name, content, is_divided):
    (path := Path(name)).write_bytes(content)
    monkeypatch.setattr(pieces, "_PIECE_BYTES", 500)
    monkeypatch.setattr(pool_module, "_LARGE_FILE", 1000)
    monkeypatch.setattr(ReaderPool, "_do", lambda _, work: asyncio.to_thread(work))
    assert (len(pieces.pieces_of(path)) > 5) == is_divided
    assert await ReaderPool().read_file(path) == read(content, name)


async def test_a_large_log_with_no_empty_line_keeps_its_lines(pool, monkeypatch):
    lines = [f"2020-01-01 ship {number} came in {'on time ' * 100}!" for number in range(1500)]
    (path := Path("port.log")).write_text("\n".join(lines))
    monkeypatch.setattr(pool_module, "_LARGE_FILE", 1000)
    text = (await pool.read_file(path)).snapshot.text
    assert text.count("\n\n") == 2 and text.replace("\n\n", "\n").split("\n") == lines


async def test_a_warm_worker_loads_nothing_more_for_a_page(pool):
    pool._size = 1
    loaded = partial(eval, "set(__import__('sys').modules)")
    pool.warm()
    before = pool.submit(loaded).result()
    await pool.read_bytes(b"<script></script>" * 10 + b"<article><p>It is long.</p></article>")
    assert "trafilatura" in before and pool.submit(loaded).result() == before


async def test_files(pool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "email.py").write_text("raise SystemExit  # must not shadow the real module")
    assert (await pool.read_file(tmp_path / "email.py")).snapshot.reader == "code"
    with pytest.raises(UnreadableError, match="no such file"):
        await pool.read_file(tmp_path / "missing.txt")
    with pytest.raises(UnreadableError, match="limit"):
        await ReaderPool(ReadLimits(file_mb=0.00001)).read_file(tmp_path / "email.py")


@pytest.mark.skipif(sys.platform == "win32", reason="has no named pipes in folders")
async def test_a_pipe_is_not_waited_for(pool, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UnreadableError, match="not a regular file"):
        await pool.read_file(tmp_path / "pipe")
