import asyncio
import shutil
import subprocess
import sys
from concurrent.futures import Future

import pytest

from citewell.api.sources import search_sources
from citewell.control.events import Events
from citewell.corpus import building, embedding, intake
from citewell.corpus.folder import Folders, index_location
from citewell.corpus.intake import Intake
from citewell.errors import InputError, UnreadableError
from citewell.parts import Parts
from citewell.settings import load_settings
from tests.documents import write_folder
from tests.readers.files import PICTURE, at, pdf

DOCUMENTS = {
    "car.md": "The car is priced at twenty thousand dollars.",
    "soup.md": "Simmer the lentils for half an hour.",
    "zh.md": "长江大桥于1968年通车，全长六千多米。",
    "ja.md": "東京タワーの高さは333メートルです。",
}


async def search(query, *paths, events=None):
    parts = Parts(load_settings(), events or Events())
    return await search_sources(query, [str(path) for path in paths], 3, parts)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("automobile cost", "car.md"),
        ("长江大桥什么时候通车", "zh.md"),
        ("東京タワーの高さ", "ja.md"),
        ('lentils AND (NOT "half) * title: ^~', "soup.md"),
    ],
)
async def test_finds_paraphrases_other_scripts_and_punctuated_queries(tmp_path, query, name):
    hits = await search(query, write_folder(tmp_path, DOCUMENTS))
    assert hits[0].uri.endswith(name)


async def test_only_what_changed_is_read_again(tmp_path):
    await search("soup", write_folder(tmp_path, DOCUMENTS))
    write_folder(tmp_path, {"soup.md": "Roast the parsnips."})
    (tmp_path / "car.md").unlink()
    seen = []
    hits = await search("parsnips car lentils", tmp_path, events=Events(seen.append))
    assert {event.total for event in seen if event.message.startswith("Reading")} == {1}
    assert hits[0].text == "Roast the parsnips."
    assert not any("car" in hit.text or "lentils" in hit.text for hit in hits)


async def test_a_bad_file_costs_a_notice_and_is_read_once_mended(tmp_path):
    write_folder(tmp_path, DOCUMENTS | {"memo.pdf": b"%PDF-1.7\n\x00\x01 broken"})
    events = Events()
    assert await search("lentils", tmp_path, events=events)
    assert "memo.pdf" in events.notices[0]
    write_folder(tmp_path, {"memo.pdf": "The zeppelin lands at noon."})
    assert (await search("zeppelin", tmp_path))[0].uri.endswith("memo.pdf")


async def test_a_file_over_the_limit_is_refused_until_the_limit_is_raised(tmp_path, monkeypatch):
    path = write_folder(tmp_path, {"big.txt": "Lentils are good. " * 100}) / "big.txt"
    monkeypatch.setenv("CITEWELL_MAX_FILE_MB", "0.001")
    with pytest.raises(InputError, match="over the limit"):
        await search("lentils", path)
    monkeypatch.delenv("CITEWELL_MAX_FILE_MB")
    assert await search("lentils", path)


async def test_several_paths_are_searched_as_one(tmp_path):
    write_folder(tmp_path, DOCUMENTS)
    hits = await search("simmer lentils", tmp_path / "car.md", tmp_path / "soup.md")
    assert hits[0].uri.endswith("soup.md")


async def test_a_lost_index_is_rebuilt_from_the_store(tmp_path, home, store):
    await search("soup", write_folder(tmp_path, DOCUMENTS))
    shutil.rmtree(home / "indexes")
    seen = []
    events = Events(seen.append)
    reading = Intake(store.files, Parts(load_settings(), events).readers, events)
    folder = await Folders(home, store.files).open(str(tmp_path), reading, events)
    assert folder.words.size == len(DOCUMENTS)
    assert not any(event.message.startswith("Reading") for event in seen)


def test_commands_at_once_build_one_index(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWELL_EMBEDDER", "none")
    write_folder(tmp_path, {f"{n}.txt": f"Note number {n}." for n in range(100)})
    command = [sys.executable, "-m", "citewell", "index", str(tmp_path), "-q"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    outputs = {process.communicate()[0] for process in processes}
    assert outputs == {"Indexed. Files: 100. Passages: 100.\n"}


def notes(folder, count):
    return write_folder(folder, {f"{n}.txt": f"Note number {n}." for n in range(count)})


async def corpus_of(folder, events=None, complete=False):
    parts = Parts(load_settings(), events or Events())
    return await parts.corpus([str(folder)], complete=complete)


@pytest.fixture
async def embedded(monkeypatch):
    """The texts that are embedded."""
    embedder, texts = await Parts(load_settings(), Events()).embedder(), []
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda some: texts.extend(some) or embed(some))
    return texts


async def test_runs_that_start_together_list_and_embed_once(tmp_path, monkeypatch, embedded):
    write_folder(notes(tmp_path, 40), {"photo.png": b"\x89PNG"})
    listed, list_files = [], intake.list_files
    monkeypatch.setattr(intake, "list_files", lambda *a: listed.append(a) or list_files(*a))
    runs = [Events() for _ in range(6)]
    corpora = await asyncio.gather(*(corpus_of(tmp_path, events) for events in runs))
    assert (len(listed), len(embedded)) == (1, 40)
    assert [corpus.unembedded for corpus in corpora] == [0] * 6
    assert all("photo.png" in events.notices[0] for events in runs)


async def test_a_large_folder_gets_one_share_until_indexed(tmp_path, monkeypatch, embedded):
    monkeypatch.setattr(embedding, "_TO_FINISH", 35)
    notes(tmp_path, 40)
    assert [(await corpus_of(tmp_path)).unembedded for _ in range(2)] == [8, 8]
    assert (await corpus_of(tmp_path, complete=True)).unembedded == 0
    assert len(embedded) == len(set(embedded)) == 40


async def test_an_edit_embeds_only_its_passage_and_drops_the_old_vector(tmp_path, embedded):
    await corpus_of(write_folder(tmp_path, DOCUMENTS))
    embedded.clear()
    parts = Parts(load_settings(), Events())
    corpus = await corpus_of(write_folder(tmp_path, {"soup.md": "Roast the parsnips."}))
    assert embedded == ["soup. Roast the parsnips."]
    assert corpus.search("automobile cost", 3)[0].text == DOCUMENTS["car.md"]
    [folder], embedder = await parts.folders([str(tmp_path)]), await parts.embedder()
    stored = folder.embedding(embedder).vectors.nearest(embedder.embed(["soup"])[0], 10)
    assert len(stored) == len(DOCUMENTS)


async def test_scanned_pages_get_a_notice_at_every_use(tmp_path):
    sentence = at(72, 700, "The harbour was deepened in the spring of that year.")
    write_folder(tmp_path, {"port.pdf": pdf(sentence, PICTURE)})
    for _ in range(2):
        await corpus_of(tmp_path, events := Events())
        assert events.notices == (
            f"Read only part of {tmp_path / 'port.pdf'}: page 2 has no text layer.",
        )


async def test_a_slow_file_holds_up_no_other(tmp_path, home, store):
    readers, rest_is_read, read = Parts(load_settings(), Events()).readers, asyncio.Event(), []

    class Slow:
        async def read_file(self, path):
            if path.name == "0.txt":
                await asyncio.wait_for(rest_is_read.wait(), 60)
            read.append(await readers.read_file(path))
            document = read[-1]
            if len(read) == 99:
                rest_is_read.set()
            return document

    stamps, _ = await Intake(store.files, Slow(), Events()).update(
        notes(tmp_path, 100), home, False
    )
    assert len(stamps) == 100 and read[-1].snapshot.text == "Note number 0."


def test_an_index_of_an_earlier_format_is_removed(tmp_path, home):
    location = index_location(home, "", tmp_path)
    (earlier := location.with_name("1-" + location.name.partition("-")[2])).mkdir()
    assert index_location(home, "", tmp_path).exists() and not earlier.exists()


@pytest.mark.parametrize("stopped", [False, True])
async def test_the_readers_index_every_file_or_are_stood_in_for(tmp_path, monkeypatch, stopped):
    monkeypatch.setattr(building, "_BATCH_TEXT", 30)
    monkeypatch.setattr(building, "_LARGE_TEXT", 100)
    write_folder(notes(tmp_path, 70), {"long.txt": "Lentils are good. " * 10})
    parts, given = Parts(load_settings(), Events()), []
    (failed := Future()).set_exception(UnreadableError("reading was stopped"))
    submit = (lambda _: failed) if stopped else parts.readers.submit
    monkeypatch.setattr(parts.readers, "submit", lambda work: given.append(work) or submit(work))
    [folder] = await parts.folders([str(tmp_path)])
    assert len(given) > 20 and folder.words.size == 71
    for term, text in (("0", "Note number 0."), ("9", "Note number 9."), ("lentil", "Lentils")):
        [entry] = folder.words.search([term], 5)
        assert folder.passage(entry).text.startswith(text)
