"""Solve a toolbox problem at several z: by the caller's stopping rule, or else to a duality gap."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from slep._core.types import Array, MatrixLike
from slep._core.warnings import warn_caller
from slep.penalties import L1, Penalty
from slep.penalties.base import Kernel
from slep.selection.workers import stop_if_abandoned
from slep.solve import ConvergenceWarning, path
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.recipe import Recipe, Run, Terms, share_of
from slep.toolbox.selection.named_solver import Subproblem

TOL = 1e-8
# The iterations between two checks of the gap. Each check also restarts the momentum.
ROUNDS = (50, 50, 100, 100, 200, 200, *[500] * 10, *[2000] * 20)


class Solutions(NamedTuple):
    """For p fits, X is n x k x p and C is k x p."""

    X: Array
    C: Array
    objective: Array


def has_stopping_rule(inputs: Inputs) -> bool:
    return any(name in inputs.options for name in ("tFlag", "tol", "maxIter"))


def solve(recipe: Recipe, subproblem: Subproblem, levels: Array, warm: bool = True) -> Solutions:
    """Levels come sparsest first. Only under a stopping rule can a `warm` start alter a result."""
    inputs = subproblem.inputs
    A = None if has_stopping_rule(inputs) or not recipe.is_norm(levels) else subproblem.explicit()
    if A is None:
        found = list(runs(recipe, inputs, levels, warm))
        C = [run.c if recipe.logistic else np.zeros(inputs.k) for run in found]
        objective = np.array([run.funVal[-1] for run in found])
        return Solutions(np.stack([run.x for run in found], -1), np.stack(C, -1), objective)
    if not recipe.holds_weights:
        return _certified(recipe, inputs, A, *_common_terms(recipe, inputs, levels[:, 0]))
    # These keep their two weights inside the penalty, so each level has a penalty of its own.
    parts: list[Solutions] = []
    for level in levels:
        terms, start = terms_at(recipe, inputs, level), parts[-1].X[:, :, 0] if parts else None
        parts.append(_certified(recipe, inputs, A, terms, np.array([terms.lam]), start))
    return Solutions(*(np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)))


def terms_at(recipe: Recipe, inputs: Inputs, level: Array) -> Terms:
    return recipe.terms(inputs, recipe.level(level, inputs.options))


def _common_terms(recipe: Recipe, inputs: Inputs, z: Array) -> tuple[Terms, Array]:
    terms = recipe.terms(inputs, 0.5)
    if not inputs.options.flag("rFlag"):
        return terms, z
    return terms, np.array([share_of(ratio, 2 * terms.lam) for ratio in z.tolist()])


@dataclass(frozen=True, eq=False)
class _Compiled(Penalty):
    """The penalty that a recipe has built, for one use."""

    built: Kernel = field()

    def kernel(self, n: int, k: int) -> Kernel:
        return self.built


def _certified(
    recipe: Recipe,
    inputs: Inputs,
    A: MatrixLike,
    terms: Terms,
    lambdas: Array,
    start: Array | None = None,
) -> Solutions:
    y: Array | list[Array] = inputs.y.reshape(-1, A.shape[0]).T
    if recipe.layout is Layout.TASKS:
        tasks = [slice(*ends) for ends in pairwise(inputs.design.starts)]
        A, y = [A[task] for task in tasks], [inputs.y[task] for task in tasks]
    fits = path(
        A,
        y,
        L1() if recipe.is_l1 else _Compiled(terms.penalty),
        lambdas,
        "logistic" if recipe.logistic else "squares",
        intercept=recipe.logistic,
        tol=TOL,
        ridge=terms.ridge,
        nonnegative=recipe.is_nonnegative,
        sample_weight=inputs.weights if inputs.options.reads("sWeight") else None,
        start=start,
        progress=stop_if_abandoned,
    )
    return Solutions(fits.coef.transpose(1, 2, 0), fits.intercept.T, fits.objective)


def runs(recipe: Recipe, inputs: Inputs, levels: Array, warm: bool = True) -> Iterator[Run]:
    """The toolbox's own iteration at each level."""
    follows_rule = has_stopping_rule(inputs)
    for level in levels:
        stop_if_abandoned()
        terms = terms_at(recipe, inputs, level)
        run = recipe.run(inputs, terms) if follows_rule else _run_to_gap(recipe, inputs, terms)
        if warm or not follows_rule:
            inputs = inputs.under(x0=run.x, c0=run.c, init=1)
        yield run


def _run_to_gap(recipe: Recipe, inputs: Inputs, terms: Terms) -> Run:
    """Iterate until the gap is small or, as some problems have no finite gap, until x rests."""
    last: Array | float = np.inf
    for iterations in ROUNDS:
        stop_if_abandoned()
        run = recipe.run(inputs.under(tFlag=5, maxIter=iterations, mFlag=0, lFlag=0), terms)
        inputs = inputs.under(x0=run.x, c0=run.c, init=1)
        gap = _gap(recipe, inputs, terms, run)
        if gap <= 100 * TOL * run.funVal[-1]:
            return run
        # At x = 0 a finite gap has no rounding, so there it alone decides.
        if (run.x.any() or gap == np.inf) and _size(run.x - last) <= 1e-10 * _size(run.x):
            return run
        last = run.x
    warn_caller(
        f"{recipe.name} did not converge in {len(ROUNDS)} rounds of iterations; scale A and y to "
        "about 1, or set a stopping rule with opts.tFlag, tol or maxIter",
        ConvergenceWarning,
    )
    return run


def _size(x: Array) -> float:
    return np.abs(x).max(initial=0)


def _gap(recipe: Recipe, inputs: Inputs, terms: Terms, run: Run) -> float:
    """How far the objective can fall, by its linear model over a ball that holds the minimiser."""
    negative_gradient = -inputs.design.adjoint(_derivative(inputs, run)) - terms.ridge * run.x
    gained = float(np.vdot(negative_gradient, run.x))
    if recipe.is_constrained:
        sizes = negative_gradient
        if not recipe.is_nonnegative:
            sizes = np.hypot.reduce(sizes, 1, initial=0)
        return terms.lam * sizes.max(initial=0) - gained
    if terms.lam == 0:
        return np.inf
    # At the minimiser, lam·Ω is at most the present objective.
    excess = max(terms.penalty.dual(negative_gradient) / terms.lam - 1, 0)
    return terms.lam * terms.penalty.evaluate(run.x) - gained + excess * run.funVal[-1]


def _derivative(inputs: Inputs, run: Run) -> Array:
    """The loss's derivative in each prediction. Newton's method first makes run.c the best."""
    prediction, starts = inputs.design.forward(run.x), inputs.design.starts
    if not inputs.loss.intercepts:
        return prediction - inputs.y
    for _ in range(4):
        chance = expit(prediction + run.c.repeat(np.diff(starts)))
        derivative = inputs.weights * (chance - (inputs.y > 0))
        curvature = np.add.reduceat(inputs.weights * chance * (1 - chance), starts[:-1])
        run.c[:] -= np.clip(np.add.reduceat(derivative, starts[:-1]) / (curvature + 1e-300), -1, 1)
    return derivative
