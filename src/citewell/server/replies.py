"""What the API answers with."""

from dataclasses import fields
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, create_model

from citewell.evidence.report import Report, Status
from citewell.store.runs import Run

_REPORT_FIELDS: dict[str, Any] = {f.name: f.type for f in fields(Report) if f.name != "extras"}
# Describes what `Report.to_dict` gives.
ReportJson = create_model(
    "Report",
    __doc__="The result of a run. Each kind of run may add fields of its own.",
    __config__=ConfigDict(extra="allow"),
    version=(int, Field(alias="schema")),
    origin=str,
    **_REPORT_FIELDS,
)


class Problem(BaseModel):
    detail: str
    field: str | None


class Entry(BaseModel):
    """A run without its report."""

    id: str
    kind: str
    question: str
    status: Status
    created_at: str
    parent: str | None
    error: str | None

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.model_validate(run, from_attributes=True)


class History(BaseModel):
    runs: list[Entry]
    total: int


class Upload(BaseModel):
    id: str
    name: str
    bytes: int


class Turn(BaseModel):
    """`text` is the answer as Markdown, and `view` as HTML."""

    message: str
    text: str
    view: str


class Chat(BaseModel):
    turns: list[Turn]


class Recording(BaseModel):
    status: Literal["none", "recording", "ready", "failed"]
    done: int | None = None
    total: int | None = None
    error: str | None = None


class Limits(BaseModel):
    question_characters: int
    upload_bytes: int
    total_upload_bytes: int
    report_bytes: int
    queued_runs: int


class Options(BaseModel):
    version: str
    folders: list[str]
    models: list[str]
    default_model: str
    providers: list[str]
    default_providers: list[str]
    depths: list[str]
    formats: list[str]
    audio: bool
    has_token: bool
    limits: Limits
