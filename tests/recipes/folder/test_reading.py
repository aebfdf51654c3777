"""The guideline and next_queries.md, as people write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.loop.findings import Query
from citewell.recipes.folder.mentions import find_mentions
from citewell.recipes.folder.outline import read_outline
from citewell.recipes.folder.query_file import parse_queries, render_queries
from citewell.recipes.folder.workspace import Workspace

WANTED = {
    "Costs": ("Tidal power: price of each turbine blade",),
    "Wildlife": ("Tidal power: Wildlife",),
}


@pytest.mark.parametrize(
    "text",
    [
        "# Tidal power\n## Costs\nExplain price of each turbine blade.\n## Wildlife",
        "#Tidal power\n##Costs\n• price of each turbine blade\n##Wildlife",
        "Tidal power\n===\nCosts\n---\nprice of each\nturbine blade\n\nWildlife\n---",
        "# Guideline: Tidal power\n## Tone\nDry.\n## Outline\n1. Costs\n   - price of each turbine"
        " blade\n2. Wildlife\n## Golden sources\n- https://a.example",
        "# Tidal power\n## Outline\n- **Costs**: price of each turbine blade\n- Wildlife\n"
        "- Conclusion",
        "# Article guideline\nTopic: Tidal power\n## Outline\n### Costs (300 words)\n"
        "- price of each turbine blade (see a.pdf)\n- Length: 300 words\n### Wildlife",
        "# Tidal power\n## Lesson outline\n1. Costs\n2. Wildlife\n## Section 1 - Costs\n"
        "- Cover price of each turbine blade, using https://a.example/x",
        "---\ntitle: Tidal power\n---\n# Costs\nprice of each turbine blade\n# Wildlife",
        "Tidal power\n\n**Costs**\n- price of each turbine blade\n\n**Wildlife**\n",
        "Title: Tidal power\nAudience: all\n\nOutline:\n- Costs\n  - price of each turbine blade\n"
        "- Wildlife\n\nSources:\n- notes.md",
        "# Tidal power\n# Costs\n<!-- old -->\nprice of each turbine blade\n```\n# code\n```\n"
        "# Wildlife\n~~whales~~",
        "    # Tidal power\n    ## Costs\n    - price of each turbine blade\n    ## Wildlife",
    ],
)
def test_ways_to_write_one_outline(text):
    outline = read_outline(text)
    assert outline.title == "Tidal power"
    assert {part.title: part.needs for part in outline.parts} == WANTED


def test_a_guideline_of_plain_prose_is_one_section():
    [part] = read_outline("Write an article about tidal power. Cover the effect on seals.").parts
    assert len(part.needs) == 2 and "tidal power" in part.needs[1] and "seals" in part.needs[1]


def test_a_section_that_only_sounds_like_an_aside_is_kept():
    text = "# Smog\n## Sources\nDiesel cars and wood stoves\n## Energy resources\n## Cost structure"
    titles = [part.title for part in read_outline(text).parts]
    assert titles == ["Sources", "Energy resources", "Cost structure"]


def test_a_long_section_is_researched_by_its_title_and_its_leading_sentences():
    steps = "".join(f"- Step {n} of brewing. Dwell on it. Add a joke.\n" for n in range(10, 19))
    text = f"## Outline\n1. Making tea\n## Section 1: How to brew\n{steps}- Add a code example."
    [part] = read_outline(text).parts
    assert part.needs == (
        "Making tea",
        *(f"Making tea: Step {n} of brewing" for n in range(10, 19)),
    )


def test_sections_with_one_title_are_joined():
    [part] = read_outline("# Tea\n## Uses\nAs a hot drink\n## Uses\nAs a cloth dye").parts
    assert len(part.needs) == 2


@pytest.fixture
def mentioned(tmp_path):
    root = tmp_path / "article"
    names = ["a.md", "my notes.txt", "deep/b_c.pdf", "papers/x.md", "run.py", ".env", "research.md"]
    for name in [*names, "../secret.txt"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("text")
    (root / "link.txt").symlink_to(tmp_path / "secret.txt")
    return lambda text: find_mentions(text, Workspace(root, root / "article_guideline.md"))


@pytest.mark.parametrize(
    ("text", "file"),
    [
        *((t, "a.md") for t in ("See a.md.", "(a.md)", "`./a.md`", "**a.md**", "[A](a.md#top)")),
        *((t, "a.md") for t in ("'a.md'", "_a.md_", "A.MD", "[n]: a.md", "it's a.md, isn't it")),
        *(
            (t, "my notes.txt")
            for t in ("“my notes.txt”", "请看“my notes.txt”。", "read my notes.txt first")
        ),
        *((t, "my notes.txt") for t in ("[n](my%20notes.txt)", "[n](<my notes.txt>)")),
        *((t, "deep/b_c.pdf") for t in ("deep\\b_c.pdf", "b_c.pdf", "deep/b\\_c.pdf")),
        ("All of `papers/`", "papers/x.md"),
        ("Node.js and run.py, e.g. version 3.12 and/or research.md", "run.py"),
    ],
)
def test_ways_to_mention_a_file(mentioned, text, file):
    found = mentioned(text)
    assert (found.files, found.refused) == ((file,), {})


def test_files_that_are_not_read_are_named(mentioned, tmp_path):
    found = mentioned(f"../secret.txt, link.txt, {tmp_path}/secret.txt, gone.pdf and [e](.env)")
    assert not found.files
    assert list(found.refused.values()) == [
        *["it is outside the folder"] * 3,
        "there is no such file",
        "it is a hidden file",
    ]


def test_ways_to_mention_a_link(mentioned):
    found = mentioned(
        'See https://a.example/x, "https://b.example/y.pdf" and [c](https://c.example/T_(x) "t").\n'
        "<https://d.example>, www.e.example/z. github.com/o/r and https://a.example/x#again\n"
        "![](https://img.example/i.png) <!-- https://old.example --> mail me@f.example\n"
        "```\nget('http://localhost:8000')\nhttps://g.example\n```"
    )
    assert found.links == (
        "https://a.example/x",
        "https://b.example/y.pdf",
        "https://c.example/T_(x)",
        "https://d.example",
        "https://www.e.example/z",
        "https://github.com/o/r",
        "https://g.example",
    )
    assert not found.files and not found.refused


@given(st.text("#*-[]()<>`\"'./\\:\n\t 1aA&;%~_!", max_size=60))
def test_no_guideline_crashes_its_readers(tmp_path_factory, text):
    root = tmp_path_factory.getbasetemp() / "empty"
    root.mkdir(exist_ok=True)
    assert all(part.needs for part in read_outline(text).parts)
    assert not find_mentions(text, Workspace(root, root / "g.md")).files


@pytest.mark.parametrize(
    "text",
    [
        "1. cost of tea\n2. C# in 2026",
        "cost of tea\nC# in 2026",
        "# Next queries\n\n* [x] **cost of tea**\n  Reason: why not\n\n1)C# in 2026\n\n---",
        "- cost of\n  tea\n  - **Reason:** a long\n    one\n- ~~old~~\n- Query: C# in 2026",
        "1. cost of tea\n   - Reason: a\n\n   - Reason: its query was deleted\n3. C# in 2026\n4.",
        "    cost of tea\n    <!-- not this -->\n    C# in 2026",
    ],
)
def test_ways_to_list_queries(text):
    assert [query.text for query in parse_queries(text)] == ["cost of tea", "C# in 2026"]


@given(st.text("#*-_[]<>!`~\\$|&;:.1a ", max_size=30))
def test_queries_come_back_as_they_were_written(text):
    text = " ".join(f"{text}a".split())
    queries = [Query(text, text, text), Query("Why: a second", "", "")]
    assert parse_queries(render_queries(queries, "0123456789ab")) == queries
