"""Choose the inner solvers that a problem's structure allows."""

from functools import partial

from slep._ext import tuning
from slep._ext.certified.inner.active_set import ActiveSet
from slep._ext.certified.inner.block_descent import BlockDescent
from slep._ext.certified.inner.blocks import Blocks, OneBlock, RowBlocks, TreeBlocks
from slep._ext.certified.inner.column_blocks import ColumnBlocks
from slep._ext.certified.inner.coordinate_descent import CoordinateDescent
from slep._ext.certified.inner.face_descent import FaceDescent
from slep._ext.certified.inner.group_descent import GroupDescent
from slep._ext.certified.inner.inexact import Inexact
from slep._ext.certified.inner.inner_solver import InnerSolver
from slep._ext.certified.inner.latent_descent import LatentDescent
from slep._ext.certified.inner.momentum import WholeSteps
from slep._ext.certified.inner.panel_descent import PanelDescent
from slep._ext.certified.inner.row_descent import RowDescent
from slep._ext.certified.inner.tall_descent import TallDescent
from slep._ext.certified.iterate import Iterate
from slep._ext.penalties.column_norms import ColumnNorms
from slep._ext.penalties.composed import Composed, Scaled
from slep._ext.penalties.latent import Latent
from slep._ext.penalties.overlapping import Overlapping
from slep._ext.penalties.penalty import Penalty as Kernel
from slep._ext.penalties.tree import RowTrees, Tree
from slep._ext.penalties.weighted_l1 import WeightedL1
from slep.penalties.grouped import STEP_ACCURACY


def inner_solvers_for(
    state: Iterate, kernel: Kernel, by_rows: bool, nonnegative: bool
) -> tuple[InnerSolver | None, InnerSolver | None, InnerSolver]:
    """The fastest first. `kernel` is the iterate's penalty without the constraint x ≥ 0."""
    if (groups := _overlapping_in(kernel)) is not None:
        groups.set_accuracy(STEP_ACCURACY)  # the toolbox's kernels come with less
        single = None
        if kernel.screens and not state.design.matrix.opaque:
            single = Inexact(BlockDescent(state, OneBlock(state.penalty)), groups)
        return None, single, Inexact(WholeSteps(state), groups)
    if state.design.matrix.opaque:
        return None, None, WholeSteps(state)
    has_many = kernel.k >= tuning.ROW_DESCENT_RESPONSES
    exact: RowDescent | TallDescent | None
    exact = RowDescent(state, RowBlocks(state.penalty)) if by_rows and has_many else None
    has_gram = kernel.k == 1 or state.loss.couples_tasks
    has_panels = by_rows and kernel.k > 1 and not state.design.matrix.sparse
    if isinstance(kernel, WeightedL1) and not (has_panels and exact and exact.alike):
        lasso = state, kernel, nonnegative
        first = ActiveSet(*lasso) if has_gram else exact
        return first, CoordinateDescent(*lasso), WholeSteps(state)
    if isinstance(kernel, Latent):
        whole = BlockDescent(state, OneBlock(state.penalty))
        return LatentDescent(state, kernel, nonnegative), whole, WholeSteps(state)
    blocks = partial(_blocks, state, kernel, by_rows, nonnegative)
    if has_gram:
        exact = TallDescent(state, blocks())
    if has_panels:
        return exact, PanelDescent(state, isinstance(kernel, RowTrees)), WholeSteps(state)
    if not (by_rows or kernel.screens):
        return exact, None, WholeSteps(state)
    own = blocks()
    if kernel.has_faces:
        return exact, FaceDescent(state, own, kernel), WholeSteps(state)
    descent = GroupDescent if isinstance(own, TreeBlocks) else BlockDescent
    return exact, descent(state, own), WholeSteps(state)


def _blocks(state: Iterate, kernel: Kernel, by_rows: bool, nonnegative: bool) -> Blocks:
    if by_rows:
        return RowBlocks(state.penalty)
    if isinstance(kernel, Tree) and getattr(kernel, "q", 2) == 2:
        return TreeBlocks(kernel, nonnegative)
    return ColumnBlocks(kernel) if isinstance(kernel, ColumnNorms) else OneBlock(state.penalty)


def _overlapping_in(kernel: Kernel) -> Overlapping | None:
    """Groups of features take the last step of a sum."""
    while isinstance(kernel, Composed | Scaled):
        kernel = kernel.second if isinstance(kernel, Composed) else kernel.inner
    return kernel if isinstance(kernel, Overlapping) else None


def is_narrow(state: Iterate, inner_solvers: tuple[InnerSolver | None, ...]) -> bool:
    """Whether the Gram matrix of all features costs less than finding a working set would."""
    design, first = state.design, inner_solvers[0]
    if not (isinstance(first, RowDescent) and first.alike):
        return False
    return design.n <= min(
        tuning.NARROW_FEATURES_PER_RESPONSE * design.k,
        design.matrix.m // tuning.NARROW_SAMPLES_PER_FEATURE,
        first.most,
    )
