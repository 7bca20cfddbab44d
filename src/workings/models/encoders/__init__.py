"""The testbed's encoders and graph layers. Importing this registers them."""

from workings.models.encoders import bert, graph, sequence

__all__ = ["bert", "graph", "sequence"]
