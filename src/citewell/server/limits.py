"""How large a request's body may be."""

from dataclasses import dataclass, replace

from citewell.server.refusals import Refusal
from citewell.server.replies import Limits

# Room for a body's other fields, or for the framing of a form.
_OVERHEAD = 500_000
# In JSON, a character takes up to twelve bytes, and a byte of text up to three.
_PER_CHARACTER, _PER_BYTE = 12, 3


@dataclass(frozen=True)
class SizeLimit:
    """`refusal` states the limit, and `field` names what is likely to be too large."""

    bytes: int
    refusal: str
    field: str | None = None

    def check(self, size: int) -> None:
        if size > self.bytes:
            raise Refusal(413, self.refusal, self.field)


def upload_limit(limits: Limits) -> SizeLimit:
    refusal = f"A file may have {limits.upload_bytes / 1e6:g} MB (CITEWELL_MAX_UPLOAD_MB)."
    return SizeLimit(limits.upload_bytes, refusal, "file")


def total_upload_limit(limits: Limits) -> SizeLimit:
    refusal = (
        f"All uploads together may have {limits.total_upload_bytes / 1e6:g} MB "
        "(CITEWELL_MAX_TOTAL_UPLOAD_MB). Deleting a run frees its uploads, and those that no run "
        "uses go after a day."
    )
    return SizeLimit(limits.total_upload_bytes, refusal, "file")


def report_limit(limits: Limits, field: str = "text") -> SizeLimit:
    refusal = f"A report may have {limits.report_bytes / 1e6:g} MB (CITEWELL_MAX_REPORT_MB)."
    return SizeLimit(limits.report_bytes, refusal, field)


def body_limit(path: str, limits: Limits) -> SizeLimit:
    if path == "/api/uploads":
        return replace(upload_limit(limits), bytes=limits.upload_bytes + _OVERHEAD)
    if path == "/api/audits":
        return replace(report_limit(limits), bytes=limits.report_bytes * _PER_BYTE + _OVERHEAD)
    most = limits.question_characters * _PER_CHARACTER + _OVERHEAD
    return SizeLimit(most, f"The body may have {most:,} bytes.")
