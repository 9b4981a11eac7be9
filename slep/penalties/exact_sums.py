"""Which sums of penalties have an exact proximal step: that of each term in turn.

The step of f + g is that of f and then that of g, if the step of g leaves every subgradient of f
valid (Yu, 2013). Thresholding keeps the order of fused entries. A norm over groups multiplies each
row by a factor of at least 0, which changes no subgradient of a term that lies within the row.
"""

from enum import IntEnum
from itertools import pairwise
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from slep.penalties.base import Penalty, row_weights
from slep.penalties.entrywise import L1, Fused
from slep.penalties.grouped import Group, Overlapping, SparseGroup, Tree
from slep.penalties.latent import LatentGroup
from slep.penalties.responses import GraphFused, ResponseTree


class Stage(IntEnum):
    """What a step acts on, in the order in which the steps are taken."""

    JUMPS = 0
    ENTRIES = 1
    RESPONSES = 2
    ROWS = 3
    GROUPS = 4


INSTEAD = {
    Stage.JUMPS: "put all the edges in one GraphFused",
    Stage.RESPONSES: "put all the groups of responses in one ResponseTree",
    Stage.GROUPS: "put all the groups in one Tree, Overlapping or LatentGroup",
}


def _stages(penalty: Penalty) -> tuple[Stage, Stage] | None:
    """The first and the last stage of a penalty's own proximal step."""
    if isinstance(penalty, Fused | GraphFused):
        return Stage.JUMPS, Stage.JUMPS
    if isinstance(penalty, L1):
        return Stage.ENTRIES, Stage.ENTRIES
    if isinstance(penalty, ResponseTree):
        return Stage.RESPONSES, Stage.RESPONSES
    if isinstance(penalty, Group | SparseGroup | Tree | Overlapping | LatentGroup):
        last = Stage.ROWS if penalty.groups is None else Stage.GROUPS
        return Stage.ENTRIES if getattr(penalty, "l1_ratio", 0) else last, last
    return None


def in_order(terms: tuple[Penalty, ...]) -> tuple[Penalty, ...]:
    """The terms in the order of their proximal steps, or a ValueError if no order is exact."""
    staged = []
    for i, term in enumerate(terms):
        if (stages := _stages(term.factored()[1])) is None:
            _refuse(terms[0], terms[max(i, 1)], f"use {_name(term)} alone, or with ridge=")
        staged.append((*stages, term.factored()[0], term))
    staged.sort(key=lambda entry: entry[:3])
    for (_, done, _, first), (begun, _, _, second) in pairwise(staged):
        if done == Stage.JUMPS and begun == Stage.RESPONSES:
            _refuse(first, second, "use one of them, with Group() to share features")
        if done == begun and done in INSTEAD:
            _refuse(first, second, INSTEAD[done])
        if done > begun:
            mixed = first if getattr(first.factored()[1], "l1_ratio", 0) else second
            _refuse(first, second, f"write {_name(mixed)} as L1() plus groups without l1_ratio")
    ordered = tuple(entry[-1] for entry in staged)
    for _, last, _, term in staged:
        if ordered[0].ties_features and last in (Stage.RESPONSES, Stage.ROWS):
            _refuse_cut(ordered[0], term)
    _check_positions(ordered)
    return ordered


def _check_positions(terms: tuple[Penalty, ...]) -> None:
    """Names need not mention unpenalised columns, which would shift another term's indices."""
    named = next((term for term in terms if term.has_labels), None)
    for term in terms:
        groups = term.feature_groups
        if named and groups is not None and groups.labelled is None and not term.has_labels:
            raise ValueError(
                f"{_name(named)} goes by the names of features, but {_name(term)} lists indices; "
                "in a sum, give both in the same way"
            )


def check_ties(terms: tuple[Penalty, ...], is_penalised: NDArray[np.bool_]) -> None:
    """Raise a ValueError if a later term treats two fused features differently."""
    first, n = terms[0].factored()[1], len(is_penalised)
    if not first.ties_features:
        return
    rows = np.flatnonzero(is_penalised)
    a, b = first.ties(is_penalised).T if isinstance(first, GraphFused) else (rows[:-1], rows[1:])
    for _, term in (term.factored() for term in terms[1:]):
        if (groups := term.feature_groups) is not None:
            table = groups.incidence(n).tocsr()
            is_cut = abs(table[a] - table[b]).sum() > 0
        else:
            assert isinstance(term, L1)
            weights, is_out = row_weights(term.weights, n), term.excluded(n)
            weights = weights if is_out is None else np.where(is_out, np.inf, weights)
            is_cut = (weights[a] != weights[b]).any()
        if is_cut:
            _refuse_cut(first, term)


def _refuse_cut(first: Penalty, second: Penalty) -> NoReturn:
    _refuse(
        first,
        second,
        "features that are fused must share their groups and their weights. Use GraphFused with "
        'edges inside the groups only, or Fused(along="tasks")',
    )


def _refuse(first: Penalty, second: Penalty, instead: str) -> NoReturn:
    raise ValueError(f"{_name(first)} + {_name(second)} has no exact proximal step; {instead}")


def _name(term: Penalty) -> str:
    return type(term.factored()[1]).__name__
