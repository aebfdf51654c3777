"""A brief's table of competitors as CSV."""

from citewell.evidence.claims import Claim
from citewell.evidence.report import Report, signature
from citewell.render.csv_table import to_csv


def brief_csv(report: Report) -> bytes:
    """One row a competitor: first every column's text, then the evidence for each."""
    cells = {(c.cell.row, c.cell.column): c for c in report.claims() if c.cell}
    columns = list(dict.fromkeys(column for _, column in cells))
    evidence = [f"{name} ({part})" for name in columns for part in ("verdict", "quote", "source")]
    rows = [["Competitor", *columns, *evidence, "Origin"]]
    for name in dict.fromkeys(row for row, _ in cells):
        claims = [cells[name, column] for column in columns]
        backing = [part for claim in claims for part in _evidence(claim, report)]
        rows.append([name, *(c.text for c in claims), *backing, signature(report.id)])
    return to_csv(rows)


def _evidence(claim: Claim, report: Report) -> list[str]:
    places = (
        ", ".join(filter(None, (report.source(quote.source).uri, quote.locator)))
        for quote in claim.quotes
    )
    return [
        "" if claim.is_blank else claim.verdict,
        " … ".join(" ".join(quote.text.split()) for quote in claim.quotes),
        "; ".join(dict.fromkeys(places)),
    ]
