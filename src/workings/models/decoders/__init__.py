"""The testbed's decoders. Importing this registers them."""

from workings.models.decoders import breadth_first, depth_first, formula_tree, sequence

__all__ = ["breadth_first", "depth_first", "formula_tree", "sequence"]
