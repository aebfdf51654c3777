"""The pages of a PDF that are only pictures. Their words, if they have any, cannot be read."""

from collections import Counter
from itertools import groupby

import pypdfium2

from citewell.errors import UnreadableError
from citewell.readers.pdf_lines import Line

# A scan may carry a stamp or a page number as its only text.
_STAMP = 20
# "Scanned with ..." is longer, but stands alone on more than one page.
_REPEATED_STAMP = 80
# A smaller picture on a page of its own is an illustration.
_PAGE_SHARE = 0.5
_MOST_RANGES = 8


def unread_pages(pdf: pypdfium2.PdfDocument, pages: list[list[Line]]) -> str:
    """Says which pages are scans, if any are. Refuses a file that has no other text."""
    texts = ["".join(line.text for line in page) for page in pages]
    if sum(map(len, texts)) < _STAMP * len(pages):
        pictured = [_pictured(pdf, number) > 0 for number in range(len(pages))]
        if any(pictured) and (all(pictured) or not any(pages)):
            raise UnreadableError("it is a scan with no text layer")
    copies = Counter(texts)
    scans = [
        number + 1
        for number, text in enumerate(texts)
        if len(text) < (_REPEATED_STAMP if copies[text] > 1 else _STAMP)
        and _pictured(pdf, number) >= _PAGE_SHARE
    ]
    if len(scans) > 1:
        return f"pages {_ranges(scans)} have no text layer"
    return f"page {scans[0]} has no text layer" if scans else ""


def _pictured(pdf: pypdfium2.PdfDocument, number: int) -> float:
    """The share of the page that its pictures cover. A scan may be made of strips."""
    page = pdf[number]
    try:
        area = 0.0
        for picture in page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
            left, bottom, right, top = picture.get_bounds()
            area += (right - left) * (top - bottom)
        return float(area / (page.get_width() * page.get_height()))
    finally:
        page.close()


def _ranges(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    named = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_RANGES]]
    more = sum(map(len, runs[_MOST_RANGES:]))
    return ", ".join(named) + (f" and {more} more" if more else "")
