"""Genetic association: read genotypes, find the markers that act on traits, and score samples.

Start with `associate`, which runs a whole study from PLINK files. The other functions are its
parts, for use with `slep.path` and the selection routines.
"""

from slep.genetics.absolute_fused import absolute_fused_path
from slep.genetics.association import MODELS, associate
from slep.genetics.findings import Association
from slep.genetics.genotypes import Genotypes, Markers
from slep.genetics.graphs import GraphGuided, correlation_graph
from slep.genetics.linkage import ld_layers, ld_tree
from slep.genetics.mixed import MixedFit, MixedPath, mixed_fit, mixed_path
from slep.genetics.null_model import NullFit, null_fit
from slep.genetics.plink import read_plink
from slep.genetics.polygenic import PolygenicScores, polygenic_scores
from slep.genetics.relatedness import kinship
from slep.genetics.response_trees import TreeGuided, linkage_tree, response_tree
from slep.genetics.score_weights import write_frequencies, write_weights
from slep.genetics.screening import HFS, Ball
from slep.genetics.tables import MarkerTable, marker_table
from slep.solve import StationaryFit, StationaryPath

__all__ = [
    "HFS",
    "MODELS",
    "Association",
    "Ball",
    "Genotypes",
    "GraphGuided",
    "MarkerTable",
    "Markers",
    "MixedFit",
    "MixedPath",
    "NullFit",
    "PolygenicScores",
    "StationaryFit",
    "StationaryPath",
    "TreeGuided",
    "absolute_fused_path",
    "associate",
    "correlation_graph",
    "kinship",
    "ld_layers",
    "ld_tree",
    "linkage_tree",
    "marker_table",
    "mixed_fit",
    "mixed_path",
    "null_fit",
    "polygenic_scores",
    "read_plink",
    "response_tree",
    "write_frequencies",
    "write_weights",
]
