"""What the API answers with, besides reports."""

from typing import Literal, Self

from pydantic import BaseModel

from citewell.evidence.report import Status
from citewell.store.runs import Run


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
