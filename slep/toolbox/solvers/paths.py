"""Warm-started solutions for many values of z, which share all that does not depend on it."""

from importlib import import_module
from typing import Annotated, NamedTuple

import numpy as np

from slep._core.names import ROLES, TOOLBOX, Role
from slep._core.types import Array, ArrayLike, MatrixLike, OptsLike
from slep._ext.core.arguments import vector
from slep.toolbox.engine.functions import Solver
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.options import Options, as_text, fields_of
from slep.toolbox.engine.recipe import Recipe
from slep.toolbox.engine.traits import Traits

__all__ = ["pathSolutionLeast", "pathSolutionLogistic"]

_PATTERNS = ("{}R", "nn{}R", "gl{}R", "mt{}R", "mc{}R", "{}C", "nn{}C", "mt{}C", "mc{}C")


class LogisticPath(NamedTuple):
    X: Array
    C: Array


@Traits(delegate="fName")
def pathSolutionLeast(
    A: MatrixLike, y: ArrayLike, z: ArrayLike, opts: OptsLike = None, **options: object
) -> Annotated[Array, "X"]:
    """Run a least-squares solver for p values of z, each time starting from the last solution.

    The sparsest solution is found first. The results are in the order in which z was given.

    Args:
        A, y: as the solver takes them.
        z: p weights of the penalty, or p bounds for a solver whose name ends in C.

    Options:
        fName (required): LeastR, nnLeastR, glLeastR, mtLeastR, mcLeastR, LeastC, nnLeastC, mtLeastC
            or mcLeastC. All other options go to that solver; init and x0 apply to the first
            solution only.

    Returns:
        X: the coefficients, n x p, or n x k x p for the mt and mc solvers.
    """
    return _path("Least", A, y, z, opts, options).X


@Traits(logistic=True, delegate="fName")
def pathSolutionLogistic(
    A: MatrixLike, y: ArrayLike, z: ArrayLike, opts: OptsLike = None, **options: object
) -> LogisticPath:
    """Run a logistic solver for p values of z, each time starting from the last solution.

    The sparsest solution is found first. The results are in the order in which z was given.

    Args:
        A, y: as the solver takes them.
        z: p weights of the penalty, or p bounds for a solver whose name ends in C.

    Options:
        fName (required): LogisticR, nnLogisticR, glLogisticR, mtLogisticR, mcLogisticR, LogisticC,
            nnLogisticC, mtLogisticC or mcLogisticC. All other options go to that solver; init, x0
            and c0 apply to the first solution only.

    Returns:
        X: the coefficients, n x p, or n x k x p for the mt and mc solvers.
        C: p intercepts, or p x k.
    """
    return _path("Logistic", A, y, z, opts, options)


def recipe_of(name: str) -> Recipe | None:
    """The recipe of a solver that is called as (A, y, z, opts), and None for any other name."""
    if ROLES.get(name) is not Role.SOLVER:
        return None
    function = getattr(import_module(f"slep.{TOOLBOX[name]}"), name)
    return function.recipe if isinstance(function, Solver) else None


def _named_recipe(loss: str, given: object) -> Recipe:
    names = [pattern.format(loss) for pattern in _PATTERNS]
    name = None if given is None else as_text(given, "opts.fName")
    if name not in names or not (recipe := recipe_of(name)):
        raise ValueError(f"opts.fName is {name!r}; it must be one of {', '.join(names)}")
    return recipe


def _path(
    loss: str,
    A: MatrixLike,
    y: ArrayLike,
    z: ArrayLike,
    opts: OptsLike,
    keywords: dict[str, object],
) -> LogisticPath:
    recipe = _named_recipe(loss, (fields_of(opts) | keywords).get("fName"))
    options = Options(f"pathSolution{loss}", opts, keywords, recipe.known | {"fName"})
    levels = np.array([recipe.level(value, options) for value in vector(z, "z")])
    if not levels.size:
        raise ValueError("z is empty; it needs at least one value")
    inputs = Inputs(A, y, options, recipe.layout, recipe.logistic)
    X = np.empty((inputs.n, inputs.k, levels.size), order="F")
    C = np.empty((levels.size, inputs.loss.intercepts))
    # SLEP scales each warm start anew, except for the mc solvers and the logistic loss.
    warm_init = 1 if recipe.logistic or recipe.layout is Layout.CLASSES else 0
    for i in np.argsort(levels if recipe.is_constrained else -levels, kind="stable"):
        run = recipe.run(inputs, recipe.terms(inputs, float(levels[i])))
        X[:, :, i], C[i] = run.x, run.c
        inputs = inputs.under(x0=run.x, c0=run.c, init=warm_init)
    if recipe.layout is Layout.SINGLE:
        return LogisticPath(X[:, 0], C.ravel())
    return LogisticPath(X, C)
