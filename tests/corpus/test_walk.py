from pathlib import Path

from citewell.control.events import Events
from citewell.corpus.walk import list_files
from tests.documents import write_folder


def listed(root):
    return sorted(Path(path).relative_to(root).as_posix() for path in list_files(root, Events()))


def test_hidden_and_ignored_files_are_left_out(tmp_path):
    names = ["a.md", "x.log", "keep.log", "build/b.md", ".c.md", ".d/e.md", "sub/f.md", "sub/g.md"]
    rules = {".gitignore": "*.log\r\n!keep.log\r\nbuild/\r\n", "sub/.gitignore": "/g.md"}
    write_folder(tmp_path, dict.fromkeys(names, "text") | rules)
    assert listed(tmp_path) == ["a.md", "keep.log", "sub/f.md"]


def test_the_rules_of_the_repository_above_apply(tmp_path):
    write_folder(tmp_path, {".git/HEAD": "", ".gitignore": "*.tmp", "d/a.md": "", "d/b.tmp": ""})
    assert listed(tmp_path / "d") == ["a.md"]


def test_a_path_named_outright_is_read_though_ignored_or_hidden(tmp_path):
    write_folder(tmp_path, {".git/HEAD": "", ".gitignore": "data/", "data/a.md": "", ".b.md": ""})
    assert listed(tmp_path / "data") == ["a.md"]
    assert list(list_files(tmp_path / ".b.md", Events())) == [str(tmp_path / ".b.md")]


def test_link_loops_and_dead_links_end(tmp_path):
    write_folder(tmp_path, {"sub/a.md": "text"})
    (tmp_path / "sub/up").symlink_to(tmp_path)
    (tmp_path / "dead").symlink_to(tmp_path / "gone")
    (tmp_path / "self").symlink_to(tmp_path / "self")
    assert listed(tmp_path) == ["sub/a.md"]
