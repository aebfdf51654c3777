"""Audits a report that someone else wrote: parses it, reads what it cites, checks each claim."""
