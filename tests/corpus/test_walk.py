import os
import random
import re
import subprocess
from pathlib import Path

from citewell.control.events import Events
from citewell.corpus.gitignore import Gitignore
from citewell.corpus.walk import list_files
from tests.documents import write_folder


def listed(root):
    return sorted(Path(path).relative_to(root).as_posix() for path in list_files(root, Events()))


def test_hidden_and_ignored_files_are_left_out(tmp_path):
    names = ["a.md", "x.log", "keep.log", "build/b.md", ".c.md", ".d/e.md", "sub/f.md", "sub/g.md"]
    rules = {".gitignore": "*.log\r\n!keep.log\r\nbuild/\r\n", "sub/.gitignore": "/g.md"}
    write_folder(tmp_path, dict.fromkeys(names, "text") | rules)
    assert listed(tmp_path) == ["a.md", "keep.log", "sub/f.md"]


NAMES = ["a", "ab", "b.c", "B1", "a b", "a ", "#a", "!a", "[a]", "*", "-", "]"]
FILES = [*NAMES[2:], *(f"{folder}/{name}" for folder in ("a/a", "ab") for name in NAMES), "a/b.c"]
PIECES = [
    *r"a a b b.c ab * * * ? / / / /**/ /** ! # \! \# \* \[ \ [ ] [ab] [!a] [^a-b]".split(),
    *r"[]a] [b-a] [a-] [\]] [a/] [[:upper:]] [[:digit:]b] [[:no:]] [[:punct:]]".split(),
    *(" ", "\\ "),
]


def ignored_by_git(root, paths):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", "init", "-q", root], env=environment, check=True)
    command = ["git", "-C", root, "check-ignore", "--stdin", "-z"]
    listed = subprocess.check_output(command, input="\0".join(paths), env=environment, text=True)
    return set(listed.split("\0"))


def test_what_is_ignored_is_what_git_ignores(tmp_path):
    chance, files, rules = random.Random(0), [], {}

    def rule():
        # Git's releases disagree about two stars that follow other characters.
        pieces = "".join(chance.choices(PIECES, k=chance.randint(1, 3)))
        return chance.choice(["", "", "!", "**/"]) + re.sub(r"(?<=[^/*])\*\*+", "*", pieces)

    for number in range(100):
        files += [f"{number}/{name}" for name in FILES]
        rules[f"{number}/.gitignore"] = "\n".join(rule() for _ in range(8))
        rules[f"{number}/a/.gitignore"] = rule()
    write_folder(tmp_path, dict.fromkeys(files, "") | rules)
    kept = set(files) - ignored_by_git(tmp_path, files)
    assert 0.2 < len(kept) / len(files) < 0.8 and set(listed(tmp_path)) == kept


def test_a_rule_with_many_stars_ends():
    assert Gitignore("*a" * 50 + "*b").ignores("a" * 200) is None
    assert Gitignore("**/" * 50 + "b").ignores("a/" * 30) is None


def test_the_rules_of_the_repository_above_apply(tmp_path):
    write_folder(tmp_path, {".git/HEAD": "", ".gitignore": "*.tmp", "d/a.md": "", "d/b.tmp": ""})
    assert listed(tmp_path / "d") == ["a.md"]


def test_a_path_named_outright_is_read_though_ignored_or_hidden(tmp_path):
    write_folder(tmp_path, {".git/HEAD": "", ".gitignore": "data/", "data/a.md": "", ".b.md": ""})
    assert listed(tmp_path / "data") == ["a.md"]
    write_folder(tmp_path, {".gitignore": "data/\n*.md", "data/inner/c.md": ""})
    assert listed(tmp_path / "data/inner") == ["c.md"]
    assert list(list_files(tmp_path / ".b.md", Events())) == [str(tmp_path / ".b.md")]


def test_link_loops_and_dead_links_end(tmp_path):
    write_folder(tmp_path, {"sub/a.md": "text"})
    (tmp_path / "sub/up").symlink_to(tmp_path)
    (tmp_path / "dead").symlink_to(tmp_path / "gone")
    (tmp_path / "self").symlink_to(tmp_path / "self")
    assert listed(tmp_path) == ["sub/a.md"]
