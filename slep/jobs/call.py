"""Gather the arguments of a SLEP solver from a job and its data, and call it."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import scipy

from slep._core.coding import has_words
from slep._core.features import matched
from slep._core.levels import is_numeric
from slep._core.limits import check_fits
from slep._core.missing import missing_in
from slep._core.types import OptsLike
from slep._core.warnings import warn_caller
from slep.files import Data, list_variables, read_variables
from slep.files.columns import IF_MISSING, IF_WORD
from slep.files.formats import format_of
from slep.files.matlab import UNREADABLE
from slep.files.messages import Advice, listed, refusal
from slep.jobs import inputs, responses, values
from slep.jobs.monitor import Monitor
from slep.jobs.requests.base import Source
from slep.jobs.requests.solver import SolverJob, ToolboxJob
from slep.jobs.result import Facts
from slep.jobs.solver_options import LEVELS, takes_shares
from slep.jobs.sources import name_of
from slep.jobs.wording import phrase
from slep.toolbox.description import toolbox_function
from slep.toolbox.engine.inputs import Layout
from slep.toolbox.engine.options import UnknownOption, fields_of
from slep.toolbox.engine.traits import Traits
from slep.toolbox.solvers.paths import recipe_of

_SHARES = 20
_OPTS = ("opts", "opt")
_DATA = ("A", "S", "y", "Y")
_IF_MISSING = "SLEP's solvers take no missing values, so fill it in, or fit a path instead"
_IF_WORD = "write the column in plain numbers, or leave it out with $ignore"


class Call:
    """One call, ready to run.

    Attributes:
        given: The solver's arguments by name, but for opts.
        opts, keywords: The options of the data and of the job together, and the job's alone.
        name: The solver's, and then that of any solver that it hands the work to.
        traits: Those of the solver that does the work.
        data, facts: What was read, if the solver takes data, and what to say of it.
        classes: The labels that became -1 and +1, or the columns of y.
    """

    def __init__(self, job: ToolboxJob, monitor: Monitor) -> None:
        self.job, self._monitor = job, monitor
        self.solver = toolbox_function(job.solver)
        self.keywords = {name: values.parse(value, name) for name, value in job.opt.items()}
        self.given = _stored(job.data, {*self.solver.inputs, *_OPTS} - {*_DATA})
        stored = [self.given.pop(name) for name in _OPTS if name in self.given]
        if isinstance(job.opts, str):
            stored += read_variables(job.opts, ["opts"]).values()
        self._check_readable(stored)
        if not isinstance(job.opts, str):
            stored.append(job.opts)
        self.opts = {name: value for opts in stored for name, value in fields_of(opts).items()}
        self.opts |= self.keywords
        self.name, self.traits = self._worker()
        self.given |= self._given_levels()
        self.facts: Facts = {}
        self.classes: list[Any] = []
        if not isinstance(job, SolverJob):
            self._prepare_routine()
        self._check_complete()
        self.data: Data | None = None
        if job.data is not None and {"A", "S"} & set(self.solver.inputs):
            self.data = self._read(job.data)

    @property
    def levels(self) -> list[str]:
        return [name for name in self.solver.inputs if name in LEVELS]

    def _worker(self) -> tuple[str, Traits]:
        name, traits = self.solver.name, self.solver.traits
        # The solver itself refuses a delegate that it does not have.
        if traits.delegate and (recipe := recipe_of(str(self.opts.get(traits.delegate)))):
            return f"{name} {recipe.name}", Traits.following(recipe)
        return name, traits

    def _check_readable(self, stored: list[OptsLike]) -> None:
        """An option that is None would count as not given."""
        for opts in stored:
            if opts is None:
                raise ValueError(f"opts {UNREADABLE}")
            if not isinstance(opts, dict):
                continue
            for name, value in opts.items():
                if value is None and name not in self.keywords:
                    warn_caller(f"opts.{name} is left out, since it {UNREADABLE}")

    def _given_levels(self) -> dict[str, object]:
        entries = cast(tuple[object, ...], self.job.z)
        if not entries:
            return {}
        z = np.hstack([np.ravel(values.parse(entry, phrase("$z"))) for entry in entries])
        if z.dtype.kind not in "fiu" or not z.size or len(self.levels) not in (1, len(z)):
            fault = f"$z is {{}}; {self.solver.name} takes numbers for {' and '.join(self.levels)}"
            raise ValueError(phrase(fault, " ".join(map(str, entries))))
        z = z.astype(float)
        parts = [z] if len(self.levels) < len(z) else z.tolist()
        return dict(zip(self.levels, parts, strict=True))

    def _prepare_routine(self) -> None:
        """The routines that take a solver by name, such as kFoldCV, need a recipe and its z."""
        if not (recipe := recipe_of(self.solver.name)):
            fault = (
                "$solver is {}; this needs one that is called as (A, y, z, opts), such as LeastR"
            )
            raise ValueError(phrase(fault, self.solver.name))
        if "z" not in self.given and self.job.least_share and takes_shares(recipe, self.opts):
            self.given["z"] = np.geomspace(1, self.job.least_share, _SHARES)
            self.opts["rFlag"] = 1

    def _check_complete(self) -> None:
        for name in self.solver.inputs[: self.solver.required]:
            if name in ("A", "S") and self.job.data is None:
                raise ValueError(f"{self.solver.name} needs a DATA file, right after its name")
            if name not in (*self.given, *_OPTS, *_DATA):
                give = "give $z, or " if name in LEVELS else ""
                fault = f"{self.solver.name} needs {name}: {give}have it as a variable in DATA"
                raise ValueError(phrase(fault))

    def _read(self, source: Source) -> Data:
        if "S" in self.solver.inputs:
            return self._read_covariance(source)
        job, traits = self.job, self.traits
        if job.tasks and traits.layout is not Layout.TASKS:
            fault = "{} fits one task; $tasks needs a solver such as mtLeastR"
            raise ValueError(phrase(fault, self._worker_name))
        data = self._read_numbers(source, labels=traits.logistic)
        if data.weights is not None:
            raise ValueError(phrase("$data has weights, which SLEP's solvers do not take"))
        if isinstance(data.A, list) and not traits.takes_cells:
            self._stack_cells(data)
        many = traits.layout is Layout.CLASSES
        responses.refuse_words(data)
        self.classes = responses.to_signs(data, many) if traits.logistic else []
        if job.tasks:
            self._order_by_task(data, job.tasks)
        self.facts = inputs.describe(data, job) | responses.class_facts(self.classes, many)
        self.given |= {"A": data.A, "y": data.y, "Y": data.y}
        return data

    def _read_numbers(self, source: Source, labels: bool, needs_response: bool = True) -> Data:
        """SLEP's solvers know neither categoricals nor missing values."""
        try:
            data, _ = inputs.read(
                self.job, source, self._monitor, labels, needs_response=needs_response
            )
        except ValueError as error:
            if isinstance(advice := next(iter(error.args), None), Advice):
                remedy = advice.remedy.replace(IF_MISSING, _IF_MISSING).replace(IF_WORD, _IF_WORD)
                error.args = (Advice(advice.fault, remedy),)
            raise
        blocks = inputs.blocks_of(data)
        if has_words(blocks[0]):
            words = [name for name, kind in blocks[0].dtypes.items() if not is_numeric(kind)]
            raise refusal(
                f"{name_of(source)} has categories in {listed(words)}, and SLEP's solvers take "
                "only numbers",
                "code them in numbers, leave them out with $ignore, or fit a path instead",
            )
        blocks, _ = matched(blocks, ["A"] * len(blocks))
        data.A = blocks if isinstance(data.A, list) else blocks[0]
        if not isinstance(data.y, list | None) and missing_in(data.y).any():
            raise refusal(
                f"the response {listed(data.response_names)} has missing values", _IF_MISSING
            )
        return data

    @property
    def _worker_name(self) -> str:
        return self.traits.recipe.name if self.traits.recipe else self.solver.name

    def _stack_cells(self, data: Data) -> None:
        """Tasks in cell arrays become one A and one y, with opts.ind at their ends."""
        if self.traits.layout is not Layout.TASKS:
            raise ValueError(
                f"{self._worker_name} takes one matrix; a cell array of tasks needs a solver such "
                "as mtLeastR"
            )
        if self.job.tasks:
            raise ValueError(phrase("the cells are the tasks; leave out $tasks"))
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

    def _order_by_task(self, data: Data, column: str) -> None:
        tasks, data.response_names = inputs.task_rows(data, column)
        if self.traits.takes_cells:
            data.A, data.y = [data.A[rows] for rows in tasks], [data.y[rows] for rows in tasks]
            return
        order = np.concatenate(tasks)
        data.A, data.y = data.A[order], data.y[order]
        self.opts["ind"] = np.cumsum([0, *map(len, tasks)])
        if np.size(self.opts.get("nu", ())) == len(order) and self.opts.get("nFlag") == 2:
            self.opts["nu"] = np.ravel(self.opts["nu"])[order]

    def _read_covariance(self, source: Source) -> Data:
        """S itself if the matrix is square and symmetric, and otherwise its samples."""
        if isinstance(source, str) and "S" in _names_in(source):
            self.job = replace(self.job, features=self.job.features or "S")
        data = self._read_numbers(source, labels=False, needs_response=False)
        S = np.asarray(data.A.toarray() if hasattr(data.A, "toarray") else data.A, float)
        is_square = S.shape == S.T.shape
        if self.job.features == ("S",) or (is_square and np.allclose(S, S.T, atol=0)):
            self.facts = {"S": "as in the file"}
        else:
            self.facts = {**inputs.describe(data, self.job), "S": "their covariance"}
            check_fits(32 * S.shape[1] ** 2, "the covariance matrix")
            S = np.atleast_2d(np.cov(S, rowvar=False))
        self.given["S"] = S
        return data

    def run(self) -> dict[str, Any]:
        """The outputs by name, in MATLAB's shapes."""
        for name in self.keywords:
            if name.rstrip("_") in self.solver.inputs:
                raise ValueError(
                    phrase("$opt gives {}, which is an argument and not an option", name)
                )
        # As keywords the options of the job are checked, so a misspelt one is an error.
        solver = replace(self.solver, run=partial(self.solver.run, **self.keywords))
        given = self.given | dict.fromkeys(_OPTS, self.opts)
        ordered = solver.with_defaults([given.get(name, np.empty(0)) for name in solver.inputs])
        self._monitor.report(solver.name)
        try:
            outputs = solver.outputs_for(ordered, len(solver.outputs))
        except UnknownOption as error:
            raise ValueError(error) from None
        return dict(zip(solver.outputs, outputs, strict=True))


def _names_in(source: "Source | None") -> list[str]:
    if isinstance(source, Data):
        return list(source.extra)
    if isinstance(source, str) and format_of(source) in ("mat", "numpy"):
        return list(list_variables(source))
    return []


def _stored(source: "Source | None", wanted: set[str]) -> dict[str, Any]:
    """The wanted variables, as far as the data has them."""
    names = wanted.intersection(_names_in(source))
    if isinstance(source, Data):
        return {name: source.extra[name] for name in names}
    return read_variables(source, names) if isinstance(source, str) and names else {}
