import shutil
import subprocess
import sys

import pytest

from citewell.api.sources import search_sources
from citewell.control.events import Events
from citewell.corpus.folder import Folders
from citewell.corpus.intake import Intake
from citewell.errors import InputError
from citewell.parts import Parts
from citewell.settings import load_settings
from tests.documents import write_folder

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
    intake = Intake(store.files, Parts(load_settings(), events).readers, events)
    folder = await Folders(home, store.files).open(str(tmp_path), intake, events)
    assert folder.words.size == len(DOCUMENTS)
    assert not any(event.message.startswith("Reading") for event in seen)


def test_commands_at_once_build_one_index(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWELL_EMBEDDER", "none")
    write_folder(tmp_path, {f"{n}.txt": f"Note number {n}." for n in range(100)})
    command = [sys.executable, "-m", "citewell", "index", str(tmp_path), "-q"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    outputs = {process.communicate()[0] for process in processes}
    assert outputs == {"Indexed. Files: 100. Passages: 100.\n"}
