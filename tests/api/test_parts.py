import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from citewell import parts
from citewell.control.events import Events
from citewell.settings import Settings


async def test_runs_that_wait_for_a_model_leave_other_work_its_threads(home, monkeypatch):
    downloaded = threading.Event()
    monkeypatch.setattr(parts, "load_reranker", lambda name, events: downloaded.wait(60) and name)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    own = parts.Parts(Settings(home=home, reranker="slow/model"), Events())
    waiting = asyncio.gather(own.reranker(), own.reranker())
    await asyncio.sleep(0)
    await asyncio.to_thread(downloaded.set)
    assert await waiting == ["slow/model"] * 2
