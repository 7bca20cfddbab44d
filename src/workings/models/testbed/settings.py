"""The settings of a composed solver. docs/testbed.md explains each."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from workings.models.network import Settings

GraphName = Literal["quantity_cell", "comparison", "word_order", "dependency", "constituency"]
# The members of an ensemble share one input and one notation.
_OF_A_MEMBER = "encoder decoder embedding hidden n_layers decoder_layers n_heads dropout directions attention options"


class ComposedSettings(Settings):
    encoder: str = "gru"
    graph_layer: str = ""
    decoder: str = "depth_first"
    graphs: list[GraphName] = Field(default_factory=list)
    losses: dict[str, float] = Field(default_factory=dict)  # further losses, each with its weight
    members: list[dict[str, Any]] = Field(default_factory=list)  # an ensemble: what differs in each network
    options: dict[str, Any] = Field(default_factory=dict)  # for cells from outside the package

    embedding: int = Field(128, gt=0)
    hidden: int = Field(512, gt=0)
    n_layers: int = Field(2, gt=0)
    decoder_layers: int = Field(2, gt=0)
    n_heads: int = Field(4, gt=0)
    hops: int = Field(2, gt=0)
    dropout: float = Field(0.5, ge=0, lt=1)
    graph_dropout: float = Field(0.3, ge=0, lt=1)
    directions: Literal["summed", "joined", "forward"] = "summed"
    attention: bool = True
    word_vectors: str = ""
    bert: str = ""
    parser: str = ""

    min_count: int = Field(5, gt=0)
    numbers: Literal["alike", "indexed"] = "alike"
    order: Literal["infix", "postfix", "prefix"] = "postfix"  # for sequence decoders
    normalise: bool = False
    significant_numbers: bool = False
    retrieval: bool = False
    relations: bool = False
    theorem_graph: bool = False
    formulas: bool = False
    pretraining: bool = False
    beam: int = Field(5, gt=0, le=100)

    def of_members(self) -> list["ComposedSettings"]:
        shared: dict[str, Any] = self.model_dump() | {"members": []}
        return [ComposedSettings(**shared | changes) for changes in self.members] or [self]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if bool(self.graphs) != bool(self.graph_layer):
            raise ValueError("graphs and graph_layer go together")
        if self.hidden % self.n_heads or self.hidden % 2:
            raise ValueError("hidden must be even, and a multiple of n_heads")
        if self.pretraining and self.encoder != "bert":
            raise ValueError("pretraining is for the bert encoder")
        if self.relations and (self.graphs or self.encoder == "bert"):
            raise ValueError("relations cannot be combined with graphs or with the bert encoder")
        if shared := {key for member in self.members for key in member} - set(_OF_A_MEMBER.split()):
            raise ValueError(f"the members of an ensemble cannot differ in {', '.join(sorted(shared))}")
        if self.members:
            self.of_members()
        return self
