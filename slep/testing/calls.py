"""A recorded call with its arguments and outputs by name, and what to expect of SLEP's answer."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from slep._core.names import ROLES, TOOLBOX, Role
from slep._core.types import Array
from slep.files.variables import Value, is_matrix
from slep.testing.cases import Case
from slep.testing.comparison import FINE_SCALE, LEAST_SCALE, USUAL_TOL, Fault, dense, faults
from slep.toolbox.description import Function, toolbox_function

# partialDCT makes an argument, and is recorded as one.
FUNCTIONS = frozenset(TOOLBOX) - {"partialDCT"}
OPTIONS = ("opts", "opt")
_COEFFICIENTS = ("x", "X", "W", "Theta")
# Counts and gaps of SLEP's inner iterations, which slep does not make.
_INNER_FACTS = frozenset(
    {"iter_step", "steps", "infor", "gap", "penalty2", "pp", "qq", "projStep", "zg"}
)
# SLEP's inner iterations stop this far from their solutions, even on ordinary data.
_OVERLAPPING_TOL, _COVARIANCE_TOL, _GENERAL_Q_TOL = 1e-4, 5e-4, 2e-6

described = cache(toolbox_function)


class Call:
    """A view of a case whose function is one of FUNCTIONS. It takes any arguments, valid or not."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.function: Function = described(case.fn)
        self.inputs = dict(zip(self.function.inputs, case.args, strict=False))
        self.outputs = dict(zip(self.function.outputs, case.out, strict=False))

    @cached_property
    def opts(self) -> dict[str, Value]:
        """As recorded, with their empty fields."""
        given = [self.inputs.get(name) for name in OPTIONS]
        return next((opts for opts in given if isinstance(opts, dict)), {})

    def number(self, name: str, default: float = 0) -> float:
        """An argument or an option, if it is one number."""
        with suppress(KeyError, TypeError, ValueError):
            return float(np.real(dense((self.opts | self.inputs)[name]).item()))
        return default

    @cached_property
    def solver(self) -> str:
        """The function that does the work."""
        name = self.opts.get(self.function.traits.delegate or "")
        return name if isinstance(name, str) and name in FUNCTIONS else self.case.fn

    @cached_property
    def q(self) -> float:
        """The exponent of the group norm, where there is one."""
        if self.solver == "epsgLasso":
            return 2 if self.number("pflag") == 2 else math.inf
        recipe = described(self.solver).traits.recipe
        if "q" not in (recipe.fields if recipe else self.inputs):
            return 2
        q = self.number("q", 2)
        return math.inf if q >= 1e6 or q == 0 else q

    @property
    def has_general_q(self) -> bool:
        return self.q not in (1, 2, math.inf)

    @property
    def uses_ball(self) -> bool:
        """Whether SLEP's proximal step is a projection on an L1 ball."""
        recipe = described(self.solver).traits.recipe
        return bool(recipe and recipe.is_constrained) or self.solver in ("eplb", "epsp", "ep21d")

    @property
    def step_error(self) -> float:
        """How far SLEP's proximal point may be off, as a share of its length.

        Where SLEP finds it by an inner iteration, this is the usual tolerance of the outputs: they
        could not agree after a larger error.
        """
        is_fused = self.solver.startswith(("fused", "tesla"))
        is_iterative = self.q not in (1, 2) or self.uses_ball or is_fused
        return self.usual_tol if is_iterative or self.solver.startswith("overlapping") else 0

    @property
    def usual_tol(self) -> float:
        if self.solver.startswith("overlapping"):
            return _OVERLAPPING_TOL
        if self.solver in ("sparseInverseCovariance", "invCov"):
            return _COVARIANCE_TOL
        return _GENERAL_Q_TOL if self.has_general_q else USUAL_TOL

    @property
    def void_outputs(self) -> frozenset[str]:
        """The outputs whose meaning differs between SLEP and slep."""
        holds_counts = self.solver == "fusedLeastR" and self.number("lFlag") != 1
        return _INNER_FACTS | {"ValueL"} if holds_counts else _INNER_FACTS

    @property
    def is_users(self) -> bool:
        """Whether its tolerances are general ones, and were not chosen for this very call."""
        return bool(self.case.source) or not self.case.tol.size

    def tolerances(self, tol: float | None = None) -> dict[str, float]:
        """The tolerance of each output that is compared. A given `tol` replaces them all."""
        listed = self.case.tol.tolist() or [0] * len(self.outputs)
        own = {k: t for k, t in zip(self.outputs, listed, strict=False) if not math.isnan(t)}
        if self.is_users:
            own = {k: max(t, self.usual_tol) for k, t in own.items() if k not in self.void_outputs}
        return own if tol is None else dict.fromkeys(own, tol)

    def replayed(self) -> Value:
        with tempfile.TemporaryDirectory() as folder:
            return self.function.run(*self.case.arguments(folder))

    def named(self, result: Value) -> dict[str, Value]:
        """What slep returned, by the names of the outputs."""
        names, later = self.function.outputs, self.function.on_request
        values = [result] if len(names) == 1 else [*result, *(getattr(result, n) for n in later)]
        return dict(zip(names, values, strict=True))

    def faults(self, result: Value, tol: float | None = None) -> Iterator[Fault]:
        ours = self.named(result)
        skipped = _INNER_FACTS if self.is_users else ()
        for name, allowed in self.tolerances(tol).items():
            is_fine = name in _COEFFICIENTS and (self.is_users or tol is not None)
            least = FINE_SCALE if is_fine else LEAST_SCALE
            yield from faults(ours[name], self.outputs[name], allowed, name, least, skipped)

    def recorded(self, *names: str) -> Array:
        return numbers_in(self.outputs, *(set(names) - self.void_outputs))

    @property
    def runs(self) -> list["Call"]:
        """The calls in each of which SLEP ran its iteration once."""
        if self.function.traits.delegate:
            return [Call(inner) for inner in self.case.inner if inner.fn in FUNCTIONS]
        return [self] if ROLES[self.case.fn] is Role.SOLVER else []


def numbers_in(outputs: dict[str, Value], *names: str) -> Array:
    """The real numbers of the output, or field of `res`, that has one of these names; or none."""
    res = outputs.get("res")
    fields = outputs | (dict(res) if hasattr(res, "keys") else {})  # type: ignore[arg-type]
    for value in (fields.get(name) for name in names):
        if is_matrix(value) or isinstance(value, float):
            return dense(value).real.ravel()
    return np.empty(0)
