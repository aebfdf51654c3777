import shutil

import pytest

from citewell.control.events import Events
from citewell.corpus.corpus import Corpus
from citewell.corpus.folder import Folders
from citewell.corpus.handover import Handover
from citewell.parts import Parts
from citewell.settings import load_settings
from citewell.store import open_store


@pytest.fixture
def store(home, either_url):
    return open_store(home, either_url)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "soup.md").write_text("Simmer the lentils for an hour.")
    (folder / "car.md").write_text("Change the oil every year.")
    return folder


@pytest.fixture
def submit(store, home, folder, monkeypatch):
    """`submit.read` lists the files that were read."""
    readers = Parts(load_settings(), Events()).readers
    read_file = readers.read_file
    monkeypatch.setattr(readers, "read_file", lambda p: submit.read.append(p.name) or read_file(p))

    async def submit(run=None, files=store.files):
        run = run or store.runs.create("research", "Why?", "{}")
        await Handover(files, store.documents, readers, home).give(run.id, [str(folder)], Events())
        return run

    submit.read = []
    return submit


@pytest.fixture
def lentils(store, folder, tmp_path):
    """What a worker with another home finds."""
    folders = Folders(tmp_path / "worker", store.files.at("worker:"))

    async def lentils(run):
        opened = await folders.open_copy(store.documents.of(run.id)[str(folder)], Events())
        return [passage.text for passage in Corpus([opened], None).search("lentils", 5)]

    return lentils


def count(store, table):
    return store.database.execute(f"SELECT COUNT(*) FROM {table}")[0][0]


async def test_a_folder_is_read_and_copied_once_for_many_runs(store, submit, folder, lentils):
    runs = [await submit() for _ in range(3)]
    assert sorted(submit.read) == ["car.md", "soup.md"] and count(store, "files") == 4
    shutil.rmtree(folder)
    assert await lentils(await submit(runs[2])) == ["Simmer the lentils for an hour."]


async def test_each_run_keeps_the_files_that_it_was_given(submit, folder, lentils):
    old = await submit()
    (folder / "soup.md").write_text("Soak the lentils first.")
    new = await submit()
    assert submit.read[2:] == ["soup.md"]
    for run, word in ((new, "Soak"), (old, "Simmer"), (new, "Soak")):
        assert [text.split()[0] for text in await lentils(run)] == [word]


async def test_two_machines_have_other_files_at_one_path(store, submit, folder):
    await submit()
    (folder / "soup.md").unlink()
    await submit(files=store.files.at("laptop:"))
    assert len(store.files.states(str(folder))) == 2


async def test_a_copy_goes_with_its_last_run(store, submit, folder, lentils):
    first = await submit()
    deeper = store.runs.branch(first, "{}")
    store.files.forget(str(folder), store.files.states(str(folder)))
    store.runs.delete(first.id)
    assert await lentils(deeper)
    store.runs.delete(deeper.id)
    assert count(store, "files") == count(store, "texts") == 0
