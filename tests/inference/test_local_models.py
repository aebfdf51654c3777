import shutil
import subprocess
import sys

import pytest

from citewell.control.events import Events
from citewell.errors import InputError
from citewell.inference.embedder import load_embedder
from citewell.inference.local import ready_folder
from citewell.inference.reranker import load_reranker
from citewell.settings import Settings
from tests.documents import LARKSPUR, TWO_HOPS

DEFAULTS = Settings()


def test_the_reranker_tells_an_answer_from_a_text_on_the_same_subject():
    reranker = load_reranker(DEFAULTS.reranker, Events())
    texts = ["Berlin has 3.5 million inhabitants.", "Berlin is known for its museums."]
    answer, other = reranker.score("How many people live in Berlin?", texts)
    assert answer > 5 > 0 > other


def test_embeddings_put_a_paraphrase_nearer_than_another_subject():
    texts = ["the price of the car", "what the automobile costs", "a recipe for soup"]
    query, paraphrase, other = load_embedder(DEFAULTS.embedder, Events()).embed(texts)
    assert query @ paraphrase > 0.6 > 0.3 > query @ other


def test_a_model_is_taken_from_a_folder(tmp_path, monkeypatch):
    prepared = ready_folder(DEFAULTS.embedder, "int8", Events(), classifier=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = shutil.copytree(prepared, tmp_path / "mine")
    assert load_embedder(str(folder), Events()).embed(["text"]).shape == (1, 384)


def test_a_missing_model_folder_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(InputError, match="no model folder"):
        load_reranker(str(tmp_path / "gone"), Events())


def test_without_the_models_a_run_goes_on_with_words_and_says_so(tmp_path, monkeypatch):
    for name in ("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = [sys.executable, "-m", "citewell", "research", TWO_HOPS, "--in", str(LARKSPUR)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Ingrid Vasko" in output
    assert "by words alone" in output
