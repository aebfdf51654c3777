from dataclasses import replace

from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.web.copies import fold_copies

STORY = (
    "The harbour authority said on Monday that the new bridge will cost 412 million euros and open "
    "to traffic in the spring, after years of delay caused by storms, strikes and a long dispute "
    "over the route. Ferries will keep running until then, a spokeswoman told reporters."
)


def page(host, text=STORY, date=None, kind="web"):
    document = Document(Snapshot(f"From {host}. {text}"), published_at=date)
    return Reading.of(document, f"https://{host}/a", kind)


def test_a_wire_story_on_five_sites_is_kept_once_from_the_wire():
    pages = [
        page(host) for host in ("msn.com", "a.example", "reuters.com", "b.example", "c.example")
    ]
    assert fold_copies(pages) == [pages[2]]
    assert fold_copies(pages[:2], known=[pages[2]]) == []


def test_among_equals_the_earliest_whole_page_is_kept():
    late, early = page("a.example", date="2025-03-02"), page("b.example", date="2025-03-01")
    snippet = replace(early, source=replace(early.source, kind="snippet"))
    assert fold_copies([snippet, late, early]) == [early]


def test_a_version_with_another_figure_is_no_copy():
    pages = [page("a.example"), page("b.example", STORY.replace("412", "530"))]
    assert fold_copies(pages) == pages


def test_a_page_that_quotes_another_is_no_copy():
    comment = " ".join(f"remark{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh")
    pages = [page("reuters.com"), page("a.example", f"{STORY} {comment}")]
    assert fold_copies(pages) == pages
