"""Gather the arguments of a SLEP solver from a file and the flags, and call it."""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import scipy

from slep._core.warnings import warn_caller
from slep.cli import inputs, values
from slep.cli.terminal import working
from slep.files import Data, list_variables, read_variables
from slep.files.formats import format_of
from slep.files.guards import check_fits
from slep.files.matlab import UNREADABLE
from slep.files.messages import listed
from slep.toolbox.description import Function
from slep.toolbox.engine.inputs import Layout
from slep.toolbox.engine.options import UnknownOption, fields_of
from slep.toolbox.engine.recipe import Recipe
from slep.toolbox.solvers.paths import recipe_of

_LEVELS = ("z", "lambda", "lambda1", "lambda2")
_OPTS = ("opts", "opt")
# How a solver that has no recipe takes its data, where that is not as LeastR does.
_WITHOUT_RECIPE: dict[str, dict[str, Any]] = {
    "tesla": {"logistic": True, "layout": Layout.TASKS},
    "teslaLeastLogistic": {"logistic": True},
    "accel_grad_mc": {"logistic": True},
    "accel_grad_mtl": {"layout": Layout.TASKS},
    "pathSolutionLogistic": {"logistic": True},  # until it has refused a wrong fName
}


class Call:
    """One call, ready to run.

    Attributes:
        given: The solver's arguments by name, but for opts.
        opts: The options of files and flags together.
        data, facts: What was read, if the solver takes data, and what to say of it.
    """

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        self.solver: Function = arguments.solver
        self._keywords = {name: values.parse(text, name) for name, text in arguments.opt}
        self.given = _stored(arguments.data, self.solver.inputs)
        stored = [self.given.pop(name) for name in _OPTS if name in self.given]
        if arguments.opts:
            stored += read_variables(arguments.opts, ["opts"]).values()
        self._check_readable(stored)
        self.opts = {name: value for opts in stored for name, value in fields_of(opts).items()}
        self.opts |= self._keywords
        self.given |= self._from_flags()
        self.facts: dict[str, Any] = {}
        self._check_complete()
        self.data = self._read() if {"A", "S"} & set(self.solver.inputs) else None

    @property
    def levels(self) -> list[str]:
        return [name for name in self.solver.inputs if name in _LEVELS]

    @property
    def name(self) -> str:
        inner = self.opts.get("fName", "") if self.solver.name.startswith("pathSolution") else ""
        return f"{self.solver.name} {inner}".strip()

    @property
    def worker(self) -> str:
        """The solver that does the work."""
        return self.name.split()[-1].removesuffix("_seq")

    @property
    def recipe(self) -> Recipe | None:
        return recipe_of(self.worker)

    def _check_readable(self, stored: list[Any]) -> None:
        """An option that is None would count as not given."""
        for opts in stored:
            if opts is None:
                raise ValueError(f"opts {UNREADABLE}")
            for name, value in opts.items() if isinstance(opts, dict) else ():
                if value is None and name not in self._keywords:
                    warn_caller(f"opts.{name} is left out, since it {UNREADABLE}")

    def _from_flags(self) -> dict[str, Any]:
        if not self.arguments.z:
            return {}
        z = np.hstack([np.ravel(values.parse(text, "--z")) for text in self.arguments.z])
        if z.dtype.kind != "f" or not z.size or len(self.levels) not in (1, len(z)):
            raise ValueError(
                f"--z is {' '.join(self.arguments.z)}; {self.solver.name} takes numbers for "
                f"{' and '.join(self.levels)}"
            )
        parts = [z] if len(self.levels) < len(z) else z.tolist()
        return dict(zip(self.levels, parts, strict=True))

    def _check_complete(self) -> None:
        for name in self.solver.inputs[: self.solver.required]:
            if name in ("A", "S") and not self.arguments.data:
                raise ValueError(f"{self.solver.name} needs a DATA file, right after its name")
            if name not in (*self.given, *_OPTS, "A", "S", "y", "Y"):
                flag = "give --z, or " * (name in _LEVELS)
                raise ValueError(
                    f"{self.solver.name} needs {name}: {flag}have it as a variable in DATA"
                )

    def _read(self) -> Data:
        if "S" in self.solver.inputs:
            return self._read_covariance()
        recipe = self.recipe or Recipe(self.worker, **_WITHOUT_RECIPE.get(self.solver.name, {}))
        if self.arguments.tasks and recipe.layout is not Layout.TASKS:
            raise ValueError(
                f"{recipe.name} fits one task; --tasks needs a solver such as mtLeastR"
            )
        data = inputs.read(self.arguments, labels=recipe.logistic)
        if isinstance(data.A, list) and self.solver.name != "accel_grad_mtl":
            self._stack_cells(data, recipe)
        many = recipe.layout is Layout.CLASSES
        classes = inputs.encode_classes(data, many) if recipe.logistic else {}
        if self.arguments.tasks:
            self._order_by_task(data)
        self.facts = inputs.describe(data, self.arguments) | classes
        self.given |= {"A": data.A, "y": data.y, "Y": data.y}
        return data

    def _stack_cells(self, data: Data, recipe: Recipe) -> None:
        """Tasks in cell arrays become one A and one y, with opts.ind at their ends."""
        if recipe.layout is not Layout.TASKS:
            raise ValueError(
                f"{recipe.name} takes one matrix; a cell array of tasks needs a solver such as "
                "mtLeastR"
            )
        if self.arguments.tasks:
            raise ValueError("the cells are the tasks; leave out --tasks")
        shapes = [block.shape for block in data.A]
        lengths = [y.shape for y in data.y] if isinstance(data.y, list) else []
        if lengths != [shape[:1] for shape in shapes] or len({shape[1:] for shape in shapes}) > 1:
            raise ValueError(
                f"the tasks have the shapes {listed(shapes, 5)} and their responses "
                f"{listed(lengths, 5) or 'are no cell array'}; all need the same features, and "
                "each a cell with one response per row"
            )
        ind = np.cumsum([0, *(shape[0] for shape in shapes)])
        if not np.array_equal(np.ravel(self.opts.setdefault("ind", ind)), ind):
            raise ValueError(f"opts.ind differs from the cells, which end at {listed(ind[1:])}")
        if any(map(scipy.sparse.issparse, data.A)):
            data.A = scipy.sparse.vstack(list(map(scipy.sparse.csr_array, data.A)))
        else:
            data.A = np.vstack(data.A)
        data.y = np.concatenate(data.y)

    def _order_by_task(self, data: Data) -> None:
        tasks = inputs.task_rows(data, self.arguments.tasks)
        if self.solver.name == "accel_grad_mtl":  # it takes cells, and no opts.ind
            data.A, data.y = [data.A[rows] for rows in tasks], [data.y[rows] for rows in tasks]
            return
        order = np.concatenate(tasks)
        data.A, data.y = data.A[order], data.y[order]
        self.opts["ind"] = np.cumsum([0, *map(len, tasks)])
        if np.size(self.opts.get("nu", ())) == len(order) and self.opts.get("nFlag") == 2:
            self.opts["nu"] = np.ravel(self.opts["nu"])[order]

    def _read_covariance(self) -> Data:
        """S itself if the matrix is square and symmetric, and otherwise its samples."""
        if "S" in _names_in(self.arguments.data):
            self.arguments.features = self.arguments.features or ["S"]
        data = inputs.read(self.arguments, labels=False, response=False)
        S = np.asarray(data.A.toarray() if hasattr(data.A, "toarray") else data.A, float)
        is_square = S.shape == S.T.shape
        if self.arguments.features == ["S"] or (is_square and np.allclose(S, S.T, atol=0)):
            self.facts = {"S": "as in the file"}
        else:
            self.facts = inputs.describe(data, self.arguments) | {"S": "their covariance"}
            check_fits(32 * S.shape[1] ** 2, "the covariance matrix")
            S = np.atleast_2d(np.cov(S, rowvar=False))
        self.given["S"] = S
        return data

    def run(self) -> dict[str, Any]:
        """The outputs by name, in MATLAB's shapes."""
        for name in self._keywords:
            if name.rstrip("_") in self.solver.inputs:
                raise ValueError(f"--opt gives {name}, which is an argument and not an option")
        # As keywords the options of the flags are checked, so a misspelt one is an error.
        solver = replace(self.solver, run=partial(self.solver.run, **self._keywords))
        given = self.given | dict.fromkeys(_OPTS, self.opts)
        ordered = solver.with_defaults([given.get(name, np.empty(0)) for name in solver.inputs])
        try:
            with working(solver.name):
                outputs = solver.outputs_for(ordered, len(solver.outputs))
        except UnknownOption as error:
            raise ValueError(error) from None
        return dict(zip(solver.outputs, outputs, strict=True))


def _names_in(path: str | None) -> list[str]:
    return list(list_variables(path)) if path and format_of(path) in ("mat", "numpy") else []


def _stored(path: str | None, wanted: tuple[str, ...]) -> dict[str, Any]:
    """The arguments that a file holds, other than the data."""
    names = set(_names_in(path)) & {*wanted, *_OPTS} - {"A", "S", "y", "Y"}
    return read_variables(path, names) if path and names else {}
