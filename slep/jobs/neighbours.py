"""Which features are neighbours, from the mask or the graph that a job names."""

from typing import Any

import numpy as np
import scipy.sparse

from slep._core.display import counted
from slep._core.sparse import is_sparse
from slep.files import Data
from slep.files.graphs import graph_of, read_graph
from slep.files.masks import Mask, counts_by_columns, mask_of, read_mask
from slep.jobs.requests.model import FittingJob
from slep.jobs.result import Facts
from slep.jobs.sources import name_of
from slep.jobs.wording import phrase
from slep.penalties import L1, GraphFused, Penalty, Tree, block_tree, grid_graph
from slep.penalties.index_sets import IndexSets


class Voxels:
    """The features that are not `free` are the marked cells of the job's mask, or all its cells.

    In the second case the penalty keeps out those that are not marked.
    """

    def __init__(self, job: FittingJob, data: Data, free: list[int]) -> None:
        mask, self._n = _mask(job, data), len(data.feature_names)
        self._mask, cells = mask.in_order, np.delete(np.arange(self._n), free)
        size, shape = np.count_nonzero(mask.inside), " x ".join(map(str, mask.inside.shape))
        if len(cells) not in (size, mask.inside.size):
            raise ValueError(
                phrase(
                    f"the mask marks {size:,} of its {shape} cells, but the data has "
                    f"{counted(len(cells), 'feature')}; it needs one for each marked cell, or for "
                    "each cell. Name any others in $unpenalized or $ignore"
                )
            )
        self._inside = cells if len(cells) == size else cells[self._mask.ravel()]
        self._outside = np.setdiff1d(cells, self._inside)
        order = "first" if mask.by_columns else "last"
        self.facts: Facts = {"mask": f"{size:,} of {shape} cells; the {order} index runs fastest"}

    def tree(self) -> Tree:
        """Each block weighs 1, and a last group holds the cells outside."""
        blocks = block_tree(self._mask).groups
        members = np.append(self._inside[blocks.members], self._outside)
        starts = np.union1d(blocks.starts, len(members))
        weights = np.where(np.arange(len(starts) - 1) < len(blocks), 1, np.inf)
        return Tree(IndexSets.of_runs(members, starts), weights)

    def fused(self, fusion: float) -> Penalty:
        pairs = np.column_stack(scipy.sparse.triu(grid_graph(self._mask)).nonzero())
        fused = GraphFused(features=self._inside[pairs], fusion=fusion)
        weights = np.zeros(self._n)
        weights[self._outside] = np.inf
        return fused + L1(weights) if len(self._outside) else fused


def _mask(job: FittingJob, data: Data) -> Mask:
    source = job.mask
    if not isinstance(source, str):
        return mask_of(source if is_sparse(source) else np.asarray(source), "the mask")
    if source not in data.extra:
        return read_mask(source, encoding=job.encoding)
    by_columns = isinstance(job.data, str) and counts_by_columns(job.data)
    return mask_of(data.extra[source], f"{source} in {name_of(job.data)}", by_columns)


def graph_for(job: FittingJob, data: Data, free: list[int]) -> Any:
    """What GraphFused takes for its features."""
    source, names = job.graph, data.feature_names
    if not isinstance(source, str):
        return source
    if source in data.extra:
        graph = graph_of(data.extra[source], len(names), f"{source} in {name_of(job.data)}")
    else:
        graph = read_graph(source, names, encoding=job.encoding)
    if (size := graph.shape[0]) not in (len(names), len(names) - len(free)):
        fault = f"{{}} is {size:,} x {size:,}, but the data has {counted(len(names), 'feature')}"
        raise ValueError(phrase(f"{fault}; name any others in $unpenalized or $ignore", source))
    if not len(ends := graph.nonzero()[0]):
        raise ValueError(f"{source} has no edge between two features")
    if size == len(names) and len(tied := np.intersect1d(ends, free)):
        fault = "{} has an edge at {}, which is in $unpenalized; leave such edges out"
        raise ValueError(phrase(fault, source, names[tied[0]]))
    return graph
