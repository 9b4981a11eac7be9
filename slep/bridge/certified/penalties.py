"""The penalty that the options of a call describe."""

from collections.abc import Callable
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from slep import penalties
from slep.bridge.certified import values
from slep.bridge.certified.options import Options
from slep.bridge.certified.structures import Axis, read_mask
from slep.bridge.certified.wording import CLASSES, Refusal
from slep.penalties import Penalty


class Terms:
    """Each method makes one penalty. The terms of a sum share the options."""

    def __init__(self, options: Options, columns: Axis, responses: Axis) -> None:
        self.options, self.columns, self.responses = options, columns, responses
        self.unpenalized = options.get("Unpenalized", columns.subset)
        self.groups = None

    def _weights(self) -> Any:
        return self.options.get("PenaltyWeights", values.vector)

    def _number(self, name: str, default: float) -> float:
        return self.options.get(name, values.number, default)

    def _groups(self, of: str | None = None) -> Any:
        """The option 'Groups'. It is required if `of` names the penalty."""
        self.groups = self.options.get("Groups", self.columns.groups)
        if self.groups is None and of:
            raise Refusal(f"'Penalty' is '{of}', which needs 'Groups'")
        return self.groups

    def _groups_or_rows(self, of: str) -> Any:
        return self._groups(of if self.responses.count == 1 else None)

    def _mask(self) -> Any:
        n, free = self.columns.count, () if self.unpenalized is None else self.unpenalized
        return self.options.get("Mask", partial(read_mask, counts={n, n - len(set(free))}))

    def _penalised(self) -> Any:
        return np.setdiff1d(np.arange(self.columns.count), self.unpenalized)

    def lasso(self) -> Penalty:
        # Beside a term with groups, the weights are the groups'.
        return penalties.L1(None if "Groups" in self.options else self._weights())

    def group(self) -> Penalty:
        return penalties.Group(self._groups_or_rows("group"), self._weights())

    def sparse_group(self) -> Penalty:
        groups = self._groups_or_rows("sparse-group")
        return penalties.SparseGroup(groups, self._number("L1Ratio", 0.5), self._weights())

    def tree(self) -> Penalty:
        self.options.refuse_both("Groups", "Mask")
        if (mask := self._mask()) is None:
            return penalties.Tree(self._groups("tree"), self._weights())
        tree = penalties.block_tree(mask)
        if np.count_nonzero(mask) == self.columns.count:
            return tree
        voxels = self._penalised()
        return penalties.Tree([voxels[block] for block in tree.groups], tree.weights)

    def overlapping(self) -> Penalty:
        groups = self._groups("overlapping")
        return penalties.Overlapping(groups, self._weights(), self._number("L1Ratio", 0))

    def latent_group(self) -> Penalty:
        return penalties.LatentGroup(self._groups("latent-group"), self._weights())

    def fused(self) -> Penalty:
        along = self.options.choice("Along", ("features", "tasks"), "features")
        return penalties.Fused(self._number("Fusion", 1), along)

    def graph(self) -> Penalty:
        self.options.refuse_both("Graph", "Mask")
        features, mask = self.options.get("Graph", self.columns.graph), self._mask()
        features = features if mask is None else penalties.grid_graph(mask)
        responses = self.options.get("ResponseGraph", self.responses.graph)
        if features is None and responses is None:
            raise Refusal("'Penalty' is 'graph', which needs 'Graph', 'Mask' or 'ResponseGraph'")
        fusion = self._number("Fusion", 1)
        of_responses = fusion if responses is None else self._number("ResponseFusion", fusion)
        return penalties.GraphFused(responses, features, of_responses, fusion)

    def response_tree(self) -> Penalty:
        if (groups := self.options.get("ResponseGroups", self.responses.groups)) is None:
            raise Refusal("'Penalty' is 'response-tree', which needs 'ResponseGroups'")
        weights = None if "Groups" in self.options else self._weights()
        return penalties.ResponseTree(groups, weights)

    def trace(self) -> Penalty:
        return penalties.TraceNorm()

    def adaptive(self) -> Penalty:
        return penalties.AdaptiveL1(self._number("Power", 1))

    def mcp(self) -> Penalty:
        return penalties.MCP(self._number("Gamma", penalties.MCP.gamma), self._weights())

    def scad(self) -> Penalty:
        return penalties.SCAD(self._number("Gamma", penalties.SCAD.gamma), self._weights())

    def relaxed(self, penalty: Penalty | None = None) -> Penalty:
        return penalties.Relaxed(penalty or self.lasso(), self._number("Gamma", 0))


class Choice(NamedTuple):
    make: Callable[[Terms], Penalty]
    options: str


CHOICES = {
    "lasso": Choice(Terms.lasso, "PenaltyWeights"),
    "group": Choice(Terms.group, "Groups PenaltyWeights"),
    "sparse-group": Choice(Terms.sparse_group, "Groups PenaltyWeights L1Ratio"),
    "tree": Choice(Terms.tree, "Groups PenaltyWeights Mask"),
    "overlapping": Choice(Terms.overlapping, "Groups PenaltyWeights L1Ratio"),
    "latent-group": Choice(Terms.latent_group, "Groups PenaltyWeights"),
    "fused": Choice(Terms.fused, "Fusion Along"),
    "graph": Choice(Terms.graph, "Graph Mask Fusion ResponseGraph ResponseFusion"),
    "response-tree": Choice(Terms.response_tree, "ResponseGroups PenaltyWeights"),
    "trace": Choice(Terms.trace, ""),
    "adaptive": Choice(Terms.adaptive, "Power"),
    "mcp": Choice(Terms.mcp, "Gamma PenaltyWeights"),
    "scad": Choice(Terms.scad, "Gamma PenaltyWeights"),
    "relaxed": Choice(Terms.relaxed, "Gamma PenaltyWeights"),
}
_ALIASES = CLASSES | {"latent": "latent-group"}
TERM_OPTIONS = list(dict.fromkeys(" ".join(own.options for own in CHOICES.values()).split()))


def read_names(value: Any, name: str) -> list[str]:
    """The names of the terms, from 'fused + group' or {'fused', 'group'}."""
    words = value.split("+") if isinstance(value, str) else [value]
    words = list(value.flat) if values.is_words(value) else words
    return [values.choice(word, name, CHOICES, _ALIASES) for word in words]


def read_penalty(names: list[str], terms: Terms) -> Penalty:
    options = terms.options
    parts = [CHOICES[name].make(terms) for name in names]
    if (factors := options.get("Factors", values.vector)) is not None:
        if len(factors) != len(parts):
            raise Refusal(
                f"'Factors' has {len(factors)} entries; it needs {len(parts)}, one per term of "
                "'Penalty'"
            )
        parts = [factor * part for factor, part in zip(factors.tolist(), parts, strict=True)]

    def reason(option: str) -> str:
        takers = [name for name, own in CHOICES.items() if option in own.options.split()]
        if set(takers) & set(names):
            return "beside the other options of this penalty"
        listed = ", ".join(map(repr, takers))
        return f"with 'Penalty', '{' + '.join(names)}'; it goes with {listed}"

    penalty = reduce(add, parts)
    if options.get("Relax", values.switch) and names != ["relaxed"]:
        penalty = terms.relaxed(penalty)
    options.refuse_unread(TERM_OPTIONS, reason)
    return penalty
