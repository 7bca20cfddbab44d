"""The bodies of requests, and the replies as OpenAPI describes them. The replies themselves come from `to_dict`."""

from typing import Annotated

from pydantic import BaseModel, Field, StrictFloat, StrictInt

from workings.marking import Verdict
from workings.solving.solution import Answer, Status, Step

Text = Annotated[str, Field(description="A word problem, in English or Chinese.", examples=["12 + 7 × 3 ="])]
Guess = Annotated[bool, Field(description="Give the best candidate instead of refusing for doubt.")]
Id = Annotated[StrictInt | str | None, Field(description="Yours; it comes back as it is.")]


class SolveRequest(BaseModel):
    text: Text
    guess: Guess = False
    id: Id = None


class BatchRequest(BaseModel):
    texts: Annotated[list[Text], Field(fail_fast=True)]
    guess: Guess = False


class CheckRequest(BaseModel):
    text: Text
    answer: str | StrictInt | StrictFloat = Field(description="As the pupil wrote it.", examples=["33"])
    id: Id = None


class ViewRequest(BaseModel):
    text: Text
    guess: Guess = False
    answer: str | None = None


class SolutionReply(BaseModel):
    """The object that `workings solve --json` prints."""

    id: Id
    text: str
    status: Status
    confidence: float = Field(description="The estimated chance that the answer is right.", ge=0, le=1)
    solver: str | None
    reason: str | None = Field(description="Why the status is not `solved`.")
    answers: list[Answer]
    program: str | None
    steps: list[Step]


class BatchReply(BaseModel):
    solutions: list[SolutionReply] = Field(description="One for each text, in order.")


class MarkReply(SolutionReply):
    """The object that `workings check --json` prints."""

    verdict: Verdict
    note: str | None = Field(description="For the pupil, in the problem's language.")
    slip: str | None = Field(description="A stable key for what went wrong, where that is known.")
    given: str


class HealthReply(BaseModel):
    status: str
    version: str
    solver: str


class ErrorReply(BaseModel):
    detail: str = Field(description="The cause.")
