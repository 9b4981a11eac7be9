"""The penalty that a FittingJob describes, with its groups, mask or graph."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from slep import penalties
from slep._core.labels import as_labels
from slep._core.warnings import warn_caller
from slep._ext.core.arguments import nonnegative
from slep.files import Data
from slep.files.messages import listed
from slep.jobs import groups, neighbours
from slep.jobs.choices import PENALTIES, Groups
from slep.jobs.requests.model import FittingJob
from slep.jobs.wording import phrase
from slep.penalties.index_sets import IndexSets


class Structure:
    """Takes from the data the features that gene sets leave out.

    Attributes:
        free: The places of the unpenalised features, among those that remain.
        groups, weights: After `settle`, the user's groups on those features and their weights.
    """

    def __init__(self, job: FittingJob, data: Data, free: list[int]) -> None:
        self._job, self._data = job, data
        self._sets, self.free, self.facts = groups.gene_sets(job, data, free)
        self.groups: IndexSets | None = None
        self.weights: list[float] | None = None
        if self._sets is not None and job.penalty == "overlapping":
            warn_caller(
                phrase(
                    "$penalty overlapping keeps a gene only if it keeps all the gene's sets; to "
                    "choose among the sets, use $penalty latent-group"
                )
            )

    def settle(
        self, outputs: Sequence[object], are_classes: bool
    ) -> Callable[[], penalties.Penalty]:
        """Return a function that makes the penalty. Its errors are in the library's words.

        `outputs` labels the columns of the coefficients.
        """
        job, choice = self._job, PENALTIES[self._job.penalty]
        own = {name: job.parameters.get(name, value) for name, value in choice.defaults.items()}
        if choice.fuses_outputs:
            if len(outputs) < 2 or are_classes:
                fault = f"$penalty {job.penalty} needs several names in $response, or $tasks"
                raise ValueError(phrase(fault))
            self.facts["fused in the order"] = listed(outputs)
            return partial(_progression, **own)
        if job.mask is not None:
            voxels = neighbours.Voxels(job, self._data, self.free)
            self.facts |= voxels.facts
            return voxels.tree if job.penalty == "tree" else partial(voxels.fused, **own)
        if job.graph is not None:
            graph = neighbours.graph_for(job, self._data, self.free)
            if isinstance(job.graph, str):
                self.facts["edges"] = f"{graph.count_nonzero() // 2:,}"
            return partial(penalties.GraphFused, features=graph, **own)
        if choice.groups is not Groups.UNUSED:
            own |= self._groups(bool(own.get("l1_ratio")), len(outputs) > 1)
        return partial(getattr(penalties, choice.class_name), **own)

    def _groups(self, has_lasso: bool, has_several: bool) -> dict[str, Any]:
        job, choice = self._job, PENALTIES[self._job.penalty]
        names, sets, weights = as_labels(self._data.feature_names), self._sets, None
        is_latent = job.penalty == "latent-group"
        if sets is None:
            needed = np.full(len(names), not (has_lasso or is_latent))
            needed[self.free] = False
            sets, weights = groups.read_groups(job, self._data, needed)
        if sets is None:
            if choice.groups is Groups.NEEDED or not has_several:
                other = " or $mask" if job.penalty == "tree" else ""
                raise ValueError(phrase(f"$penalty {job.penalty} needs $groups{other}"))
            return {}
        self.groups, self.weights = groups.by_position(sets, names, self.free), weights
        self.facts["groups"] = f"{len(sets):,}"
        if choice.groups is not Groups.NEEDED:
            groups.check_disjoint(self.groups, names, job.penalty)
        out = np.setdiff1d(np.arange(len(names)), [*self.groups.members, *self.free])
        if is_latent and len(out):
            self.facts["in no group"] = groups.kept_out([names[j] for j in out])
        return {"groups": self.groups, "weights": weights}


def _progression(fusion: float, sharing: float) -> penalties.Penalty:
    """The convex fused sparse group lasso (Zhou et al., 2012)."""
    fused = penalties.Fused(fusion, along="tasks")
    return fused + sharing * penalties.Group() if nonnegative(sharing, "sharing") else fused
