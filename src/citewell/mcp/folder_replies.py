"""What the folder tools return: a status, counts and an output path."""

from pydantic import BaseModel, Field

from citewell.mcp.replies import Reply, SourceLine


class StepReply(Reply):
    output_path: str = ""


class TakeReply(StepReply):
    links_count: int = 0
    files_count: int = 0
    newly_read_count: int = 0
    failed_count: int = 0
    sections: list[str] = Field(default_factory=list)


class QueryLine(BaseModel):
    query: str
    reason: str
    section: str


class Uncovered(BaseModel):
    section: str
    sources: int
    unanswered: list[str]


class PlanReply(StepReply):
    queries_count: int = 0
    queries: list[QueryLine] = Field(default_factory=list)
    uncovered_sections: list[Uncovered] = Field(default_factory=list)


class RoundReply(StepReply):
    queries_run_count: int = 0
    queries_repeated_count: int = 0
    queries_failed_count: int = 0
    new_sources_count: int = 0


class SelectReply(StepReply):
    kept_count: int = 0
    left_out_count: int = 0
    read_in_full_count: int = 0
    kept: list[SourceLine] = Field(default_factory=list)
    left_out: list[SourceLine] = Field(default_factory=list)


class WriteReply(StepReply):
    sections_count: int = 0
    claims_count: int = 0
    sources_cited_count: int = 0
    open_questions: list[str] = Field(default_factory=list)
