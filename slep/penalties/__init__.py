"""The penalties Ω of `slep.fit` and `slep.path`, which decide what a model selects.

In the formulas, x holds the coefficients: a vector, or a matrix with one row per feature and one
column per response or task. Features and responses are counted from 0.
"""

from slep.penalties.base import Penalty
from slep.penalties.entrywise import L1, Fused
from slep.penalties.grouped import Group, Overlapping, SparseGroup, Tree
from slep.penalties.images import block_tree, grid_graph
from slep.penalties.latent import LatentGroup
from slep.penalties.less_bias import MCP, SCAD, AdaptiveL1, Relaxed
from slep.penalties.responses import GraphFused, ResponseTree
from slep.penalties.spectral import TraceNorm

__all__ = [
    "L1",
    "MCP",
    "SCAD",
    "AdaptiveL1",
    "Fused",
    "GraphFused",
    "Group",
    "LatentGroup",
    "Overlapping",
    "Penalty",
    "Relaxed",
    "ResponseTree",
    "SparseGroup",
    "TraceNorm",
    "Tree",
    "block_tree",
    "grid_graph",
]
