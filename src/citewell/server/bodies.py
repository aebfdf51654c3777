"""What requests may hold."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from citewell.evidence.text import normalise
from citewell.recipes.brief.columns import AUDIENCES


def _tidy(value: object) -> object:
    return normalise(value) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_tidy)]
Phrase = Annotated[str, Field(max_length=300), BeforeValidator(_tidy)]
Phrases = Annotated[list[Phrase], Field(max_length=50)]
Model = Annotated[Phrase | None, Field(description="One of the options' `models`.")]
Sources = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=4096)]] | None,
    Field(
        max_length=50,
        description="Paths within the allowed folders, public addresses and ids of uploads. "
        "Left out, it is the allowed folders.",
    ),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Searching(Body):
    sources: Sources = None
    web: bool = Field(default=False, description="Search the web as well as the sources.")
    providers: Phrases = []
    model: Model = None
    depth: Literal["quick", "standard", "deep"] = "standard"
    budget: float | None = Field(default=None, ge=0, le=1e6, description="In US dollars.")
    timeout: float | None = Field(default=None, gt=0, le=1e6, description="In seconds.")


class NewResearch(Searching):
    question: Text
    rounds: int | None = Field(default=None, ge=1, le=100)
    audience: Phrase | None = None
    language: Phrase | None = None
    review: bool = Field(default=False, description="Await feedback on each round's queries.")


class NewBrief(Searching):
    topic: Text
    competitors: Phrases = []
    area: Phrase | None = None
    audience: Phrase = Field(default="owners", description=f"One of {', '.join(AUDIENCES)}.")
    compare: Phrases = Field(default=[], description="Columns, in place of the audience's.")
    max_competitors: int = 5


class NewAudit(Body):
    text: str | None = Field(default=None, description="The report. Give this or `upload`.")
    upload: Phrase | None = None
    sources: Sources = None
    model: Model = None
    fetch: bool = Field(default=True, description="Read the pages that the report cites.")


class Retelling(Body):
    run: Phrase = Field(description="The id of a finished run.")
    model: Model = None


class NewPodcast(Retelling):
    minutes: float | None = None


class NewPost(Retelling):
    platform: Literal["linkedin", "x"] = "linkedin"


class Feedback(Body):
    text: Text
    model: Model = Field(default=None, description="For a deeper run. Left out, its parent's.")


class ChatMessage(Body):
    message: Text
    model: Model = None


class SignIn(Body):
    token: str = Field(max_length=4096)
