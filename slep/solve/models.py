"""Choose the inner solvers that a problem's structure allows."""

from slep._ext.certified.inner.active_set import ActiveSet
from slep._ext.certified.inner.block_descent import BlockDescent
from slep._ext.certified.inner.blocks import Blocks, OneBlock, RowBlocks, TreeBlocks
from slep._ext.certified.inner.coordinate_descent import CoordinateDescent
from slep._ext.certified.inner.inner_solver import Model
from slep._ext.certified.inner.momentum import WholeSteps
from slep._ext.certified.inner.row_descent import RowDescent
from slep._ext.certified.iterate import Iterate
from slep._ext.penalties.penalty import Penalty as Kernel
from slep._ext.penalties.tree import Tree
from slep._ext.penalties.weighted_l1 import WeightedL1


def models_for(
    at: Iterate, kernel: Kernel, by_rows: bool, nonnegative: bool
) -> tuple[Model | None, Model | None, Model]:
    """The fastest first. `kernel` is the iterate's penalty without the constraint x ≥ 0."""
    if at.design.matrix.opaque:
        return None, None, WholeSteps(at)
    if isinstance(kernel, WeightedL1) and kernel.k == 1:
        lasso = at, kernel, nonnegative
        return ActiveSet(*lasso), CoordinateDescent(*lasso), WholeSteps(at)
    blocks: Blocks | None = None
    if by_rows:
        blocks = RowBlocks(at.penalty)
    elif isinstance(kernel, Tree) and getattr(kernel, "q", 2) == 2:
        blocks = TreeBlocks(kernel, nonnegative)
    elif kernel.screens:
        blocks = OneBlock(at.penalty)
    exact = RowDescent(at, RowBlocks(at.penalty)) if by_rows and kernel.k >= 8 else None
    return exact, BlockDescent(at, blocks) if blocks else None, WholeSteps(at)


def is_narrow(at: Iterate, models: tuple[Model | None, ...]) -> bool:
    """Whether the Gram matrix of all features costs less than finding a working set would.

    At 5,000 x 100 with 50 responses, a fit takes a third of the time without one.
    """
    design, first = at.design, models[0]
    if not (isinstance(first, RowDescent) and first.alike):
        return False
    return design.n <= min(5 * design.k, design.matrix.m // 4, first.most)
