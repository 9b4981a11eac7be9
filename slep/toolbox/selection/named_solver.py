"""A toolbox solver chosen by name, with its data, and its problem on any rows."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from slep._core.names import TOOLBOX
from slep._core.threads import host_limit
from slep._core.types import Array, ArrayLike, Indices, MatrixLike, OptsLike
from slep._ext.core.arguments import finite_array, number
from slep.selection.draws import Sampler, strata_of
from slep.selection.pool import check_strata
from slep.selection.rows import product, shareable, take_rows
from slep.selection.workers import Workers
from slep.toolbox.engine.functions import Solver
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.options import Options, as_text
from slep.toolbox.engine.recipe import Recipe
from slep.toolbox.solvers.paths import recipe_of

RESAMPLING_FIELDS = ("random_state", "n_jobs", "progress")


class NamedSolver:
    """The arguments that SLEP's selection routines share. `extras` are the routine's own options.

    `y` has one row per sample, and task l has the rows starts[l] to starts[l + 1].
    """

    def __init__(
        self,
        routine: str,
        name: str | Solver,
        A: MatrixLike,
        y: ArrayLike,
        opts: OptsLike,
        keywords: dict[str, Any],
        extras: Collection[str] = RESAMPLING_FIELDS,
    ) -> None:
        recipe = self.recipe = _named_recipe(name)
        given = Options(routine, opts, keywords, {*recipe.known, *extras})
        self.fields = {key: value for key, value in given.fields.items() if key in recipe.known}
        self.extras = {key: given.fields[key] for key in extras if key in given}
        self.routine, self.A = routine, shareable(A)
        self.m, self.n = self.A.shape
        whole = self._inputs(self.A, y, {})
        recipe.scheme(whole.options)
        if whole.options.number("lambdaMax", 0) < 0:
            raise ValueError(
                "opts.lambdaMax is below 0, which makes the solver return lambda_max without a "
                f"fit; {routine} needs fits, so leave it out"
            )
        self.k, self.gives_vector, self.nFlag = whole.k, whole.gives_vector, whole.options.nFlag
        self.is_relative = "rFlag" in recipe.fields and whole.options.flag("rFlag")
        self.y = whole.y.reshape(-1, self.m).T
        self.has_tasks = recipe.layout is Layout.TASKS
        self.starts = whole.design.starts if self.has_tasks else np.array([0, self.m])
        has_classes = recipe.logistic and self.y.shape[1] == 1
        self.strata = strata_of(self.starts, (self.y[:, 0] > 0) * 1 if has_classes else None)

    def sampler(self) -> Sampler:
        return Sampler(self.strata, self.extras.get("random_state"))

    def workers(self) -> Workers:
        n_jobs = number(self.extras.get("n_jobs", host_limit.count or -1), "n_jobs")
        whole: Any = int(n_jobs) if n_jobs.is_integer() else n_jobs  # MATLAB sends doubles
        return Workers(self.routine, whole, self.extras.get("progress"))

    def levels(self, z: ArrayLike, name: str) -> Array:
        """Checked values of z, one row each."""
        values = finite_array(z, name)
        if not self.recipe.takes_pair:
            if values.size not in (*values.shape, 1):
                raise ValueError(f"{name} has shape {values.shape}; it must be a vector")
            values = values.reshape(-1, 1)
        elif values.size == 2 or (values.ndim == 2 and values.shape[1] == 2):
            values = values.reshape(-1, 2)
        else:
            raise ValueError(
                f"{name} has shape {values.shape}; {self.recipe.name} needs two weights, so give "
                "one row (lambda1, lambda2) for each fit"
            )
        if not values.size:
            raise ValueError(f"{name} is empty; it needs at least one value")
        options = Options(self.routine, self.fields, {}, self.recipe.known)
        for row in values:
            self.recipe.level(row, options, name)
        return values

    def sparsest_first(self, levels: Array) -> Indices:
        return np.lexsort(levels.T[::-1] * (1 if self.recipe.is_constrained else -1))

    def subproblem(self, rows: Indices | None, **changes: Any) -> "Subproblem":
        """The problem of these ascending rows alone, or of all."""
        if rows is None:
            return Subproblem(self.A, self._inputs(self.A, self.y, changes))
        check_strata(self.strata, rows)
        if self.has_tasks:
            changes["ind"] = np.searchsorted(rows, self.starts)
        if self.nFlag == 2 and "nu" in self.fields:
            changes["nu"] = np.ravel(self.fields["nu"])[rows]
        A = take_rows(self.A, rows)
        return Subproblem(A, self._inputs(A, self.y[rows], changes))

    def _inputs(self, A: MatrixLike, y: ArrayLike, changes: dict[str, Any]) -> Inputs:
        options = Options(self.recipe.name, self.fields | changes, {}, self.recipe.known)
        return Inputs(A, y, options, self.recipe.layout, self.recipe.logistic)

    def predictions(self, trained: "Subproblem", rows: Indices, X: Array, C: Array) -> Array:
        """Â·x + c on held-out rows as rows x columns of y x fits, for X of n x k x fits."""
        used, (mu, scale, _) = np.flatnonzero(X.any(axis=(1, 2))), trained.inputs.normalisation
        x = X[used].reshape(len(used), C.size) * (1 if scale is None else scale[used, None])
        products = product(self.A, rows, used, x) - (0 if mu is None else mu[used] @ x)
        if self.nFlag == 2:
            products *= self._row_scale(take_rows(self.A, rows), rows)[:, None]
        scores = products.reshape(len(rows), *X.shape[1:]) + C
        if not self.has_tasks:
            return scores
        tasks = np.searchsorted(self.starts, rows, "right") - 1
        return scores[np.arange(len(rows)), tasks, None]

    def _row_scale(self, A: MatrixLike, rows: Indices) -> Array:
        """Under nFlag = 2 each row's scale comes from that row alone."""
        fields = {"nFlag": 2, "mu": np.zeros(self.n)}
        if "nu" in self.fields:
            fields["nu"] = np.ravel(self.fields["nu"])[rows]
        options = Options(self.routine, fields, {}, fields)
        inputs = Inputs(A, np.zeros(len(rows)), options, Layout.SINGLE, False)
        return np.asarray(inputs.normalisation.row_scale)


class Subproblem(NamedTuple):
    """Some rows of A, and the toolbox's problem on them."""

    A: MatrixLike
    inputs: Inputs

    def explicit(self) -> MatrixLike:
        """Â as a matrix, or None if that would fill a sparse one, or A is an operator."""
        if self.inputs.n == 0:
            return None
        mu, scale, row_scale = self.inputs.normalisation
        if isinstance(self.A, np.ndarray) and mu is not None:
            centred = self.A - mu
            centred *= np.asarray(row_scale)[:, None] if scale is None else scale
            return centred
        is_matrix = isinstance(self.A, np.ndarray) or scipy.sparse.issparse(self.A)
        return self.A if is_matrix and mu is None else None


def _named_recipe(name: str | Solver) -> Recipe:
    text = name.recipe.name if isinstance(name, Solver) else as_text(name, "method_name")
    if not (recipe := recipe_of(text)):
        known = ", ".join(filter(recipe_of, TOOLBOX))
        raise ValueError(f"method_name is {text!r:.60}; it must be one of {known}")
    return recipe
