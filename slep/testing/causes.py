"""Which entry of docs/differences.md probably explains a difference.

Each title is the first cell of a row on that page. The first entry whose test holds is chosen, so
faults that are sure to show come before errors that only may.
"""

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from slep._core.sparse import is_sparse
from slep.files.variables import Value, is_matrix
from slep.testing.calls import Call, described, numbers_in
from slep.testing.comparison import USUAL_TOL, dense
from slep.testing.ties import ROUNDING, Run, following

PAGE = "Differences from SLEP 4.1"
# SLEP projects on a ball to within 1e-8, which adds up to the usual tolerance only below this.
_SMALL_X = 0.1


class Cause(NamedTuple):
    section: str
    title: str


@dataclass(frozen=True)
class Evidence:
    call: Call
    ours: dict[str, Value] = field(default_factory=dict)  # slep's outputs
    outputs: Collection[str] = ()  # those that differ
    runs: Sequence[Run] = ()
    run: Run | None = None  # the first that differs, or else the last
    iteration: int | None = None  # its first that differs
    refusal: str = ""

    def of(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, self.call.solver))

    def is_set(self, *flags: str) -> bool:
        return all(self.call.number(flag) == 1 for flag in flags)

    def arrays(self) -> Iterator[Value]:
        values = [*self.call.inputs.values(), *self.call.opts.values()]
        return filter(is_matrix, values)

    @property
    def has_default_start(self) -> bool:
        init = self.call.number("init")
        return init != 2 and not (init == 1 and np.size(self.call.opts.get("x0", ())))

    @property
    def iterates_part(self) -> bool:
        """True unless the recorded objectives show that the iterates are the same."""
        return self.iteration is not None or not (self.run and self.run.their_objectives.size)

    @property
    def has_small_x(self) -> bool:
        return np.abs(self.call.recorded("x", "X")).max(initial=0) < _SMALL_X

    @property
    def has_converged(self) -> bool:
        """Whether the runs parted only once the objective had ceased to fall but for rounding."""
        if not (self.run and self.iteration):
            return False
        last = self.run.objectives[max(self.iteration - 3, 0) : self.iteration - 1]
        is_flat = len(last) == 2 and math.isclose(*last, rel_tol=1e-12)
        return is_flat or self.iteration >= (self.run.converged or math.inf)


Test: TypeAlias = Callable[[Evidence], object]


def _has_zero_labels(e: Evidence) -> bool:
    y = e.call.inputs.get("y", e.call.inputs.get("Y"))
    return e.call.function.traits.logistic and is_matrix(y) and not dense(y).all()


def _has_other_types(e: Evidence) -> bool:
    return any(a.dtype == np.float32 or (a.dtype.kind in "iu" and a.size > 1) for a in e.arrays())


def _has_empty_field(e: Evidence) -> bool:
    recipe = described(e.call.solver).traits.recipe
    read = recipe.fields if recipe else e.call.opts
    return any(
        isinstance(v, np.ndarray) and not v.size for k, v in e.call.opts.items() if k in read
    )


def _misreads_sparse(e: Evidence) -> bool:
    if not (
        is_sparse(e.call.inputs.get("A")) and e.call.number("nFlag") in (1, 2) and e.iterates_part
    ):
        return False
    if e.of(r"(sg|tree_).*R"):
        return e.is_set("rFlag")
    return e.of(r".*Least[RC]|mcLogistic[RC]") and e.is_set("lFlag")


def _has_parent_first(e: Evidence) -> bool:
    given = e.call.inputs | e.call.opts
    table, G = given.get("ind_t" if e.of("tree_mt.*") else "ind"), given.get("G")
    if not (e.of(r"(tree_|sg).*R|.*altra.*|.*findLambdaMax.*") and is_matrix(table)):
        return False
    members = dense(G).ravel().astype(int) if is_matrix(G) and dense(G).size else None
    entries = dense(table).ravel("F")
    largest: dict[int, int] = {}  # by coordinate, the size of the last node that held it
    for first, last, _ in entries[: entries.size // 3 * 3].reshape(-1, 3).astype(int).tolist():
        node = range(first, last + 1) if members is None else members[first - 1 : last].tolist()
        if first > 0 and node:
            if largest.get(node[0], 0) > len(node):
                return True
            largest |= dict.fromkeys(node, len(node))
    return False


def _has_no_positive_correlation(e: Evidence) -> bool:
    """Only then is x = 0 at a fraction of lambda_max."""
    is_fraction = e.of("nn.*R") and e.is_set("rFlag") and e.call.number("z") < 1
    return is_fraction and not numbers_in(e.ours, "x", "X").any()


def _amplifies_rounding(e: Evidence) -> bool:
    """Whether slep parts from itself about as soon, when A changes in its last digits."""
    if not (e.run and e.iteration and e.iteration > 10 and is_matrix(e.call.inputs.get("A"))):
        return False
    nudged = e.call.inputs | {"A": e.call.inputs["A"] * (1 + ROUNDING / 10)}
    with following(e.call) as twins, suppress(ValueError):
        Call(replace(e.call.case, args=list(nudged.values()))).replayed()
    twin = dict(zip(e.runs, twins, strict=False)).get(e.run, e.run)
    count = min(e.iteration * 5 // 4, len(twin.objectives), len(e.run.objectives))
    ours, other = ([run.objectives[:count], run.constants[:count]] for run in (e.run, twin))
    return not np.allclose(ours, other, rtol=USUAL_TOL / 100, atol=0)


def _has_unsettled_tie(e: Evidence) -> bool:
    return any(r.ties and not (r.their_objectives.size or r.their_constants.size) for r in e.runs)


def _stopped_at_random(e: Evidence) -> bool:
    return e.of("accel_grad_.*") and e.iteration == 2 and e.call.recorded("fval_vec").size == 1


_ALL, _L1, _GROUPS, _TREES = "All solvers", "L1", "Groups and sparse groups", "Trees"
_FUSED, _OVERLAPPING, _INEXACT = "Fused", "Overlapping groups and order", "Inexact proximal steps"
_TRACE, _COVARIANCE = "Trace norm", "Inverse covariance"

# By words of slep's message.
REFUSALS: dict[Cause, str] = {
    Cause(_ALL, "Complex data"): "is complex",
    Cause(_GROUPS, "Boundaries that do not start at 0"): r"is \[ *[1-9].*boundaries, the first 0",
    Cause(_TREES, "Nodes that overlap without nesting"): "without nesting",
    Cause(_TREES, "lambda_max with a coordinate in no node of positive weight"): "is infinite",
    Cause(_OVERLAPPING, "A missing tree file; a cycle or an unreachable node"): "is not a tree",
    Cause(
        _ALL,
        "NaN, Inf, other labels, one class, indices out of range, negative weights, sizes beyond "
        "an array, overflow",
    ): "NaN|the labels|one class|both classes|whole numbers from|the weight -|overflow",
}

DIFFERENCES: dict[Cause, Test] = {
    Cause(_ALL, "Labels 0 and 1"): _has_zero_labels,
    Cause(_GROUPS, "`sgLeastR` with `init` = 0, the default"): (
        lambda e: e.of("sgLeastR") and e.has_default_start and e.iteration == 1
    ),
    Cause(_TREES, "The least-squares solvers with `init` = 0, the default"): (
        lambda e: e.of("tree_.*LeastR") and e.has_default_start and e.iteration == 1
    ),
    Cause(_GROUPS, "`mtLogisticC`, also on a path"): lambda e: e.of("mtLogisticC"),
    Cause(_GROUPS, "`mFlag` = 1 with q ≠ 2"): (
        lambda e: e.of("(gl|mt|mc)L.*R") and e.is_set("mFlag") and e.call.q != 2
    ),
    Cause(_GROUPS, "`glLogisticR` with `mFlag` = 1 and `gWeight`"): (
        lambda e: e.of("glLogisticR") and e.is_set("mFlag") and "gWeight" in e.call.opts
    ),
    Cause(_GROUPS, "`epsgLasso` with `pflag` = 0"): (
        lambda e: e.of("epsgLasso") and e.call.q == math.inf and set(e.outputs) == {"normx"}
    ),
    Cause(_TREES, "`lambdaMax` = −1 in a logistic solver"): (
        lambda e: e.of("tree_.*LogisticR") and e.call.number("lambdaMax") == -1
    ),
    Cause(_TREES, "A parent listed before its child, also in the sg solvers"): _has_parent_first,
    Cause(_FUSED, "`tesla` with `rFlag2` = 1"): (
        lambda e: e.of("tesla") and e.is_set("rFlag", "rFlag2")
    ),
    Cause(_FUSED, "`tesla`, always"): lambda e: e.of("tesla"),
    Cause(_FUSED, "`fusedLeastR` with `lFlag` = 0"): (
        lambda e: "ValueL" in e.call.void_outputs and set(e.outputs) == {"ValueL"}
    ),
    Cause(_L1, "`nnLeastR`, `nnLogisticR` with `rFlag` = 1 and no positive correlation"): (
        _has_no_positive_correlation
    ),
    Cause(_L1, "`epsp` with z = 0"): lambda e: e.of("epsp") and e.call.number("z") == 0,
    Cause(_OVERLAPPING, "A binary tree with an even n"): (
        lambda e: e.of("orderTreeBinary") and e.call.number("n") % 2 == 0
    ),
    Cause(
        _ALL, "`init` = 0 and a start with Ax = 0; `initFactor` with a denominator of 0"
    ): lambda e: e.of("initFactor") and not np.isfinite(e.call.recorded("ratio")).all(),
    Cause(_TRACE, "`accel_grad_*`"): _stopped_at_random,
    Cause(_ALL, "An empty field in `opts`"): _has_empty_field,
    Cause(_ALL, "Single precision or integers"): _has_other_types,
    Cause(
        _ALL,
        "Sparse A with `nFlag`: least squares with the adaptive line search, `rFlag` = 1 in the sg "
        "and tree solvers, adaptive mc logistic",
    ): _misreads_sparse,
    Cause(_FUSED, "`fusedLeastR` with `lFlag` = 1, after convergence"): (
        lambda e: (
            e.of("fusedLeastR")
            and e.is_set("lFlag")
            and (e.has_converged or set(e.outputs) == {"ValueL"})
        )
    ),
    Cause(_ALL, "A run that has converged to rounding"): lambda e: e.has_converged,
    Cause(_ALL, "A tie in the line search, common from x = 0 and on paths"): _has_unsettled_tie,
    Cause(_ALL, "A long run that amplifies rounding"): _amplifies_rounding,
    Cause(_INEXACT, "The fused solvers on raw data"): lambda e: e.of("fused.*") and e.iterates_part,
    Cause(_INEXACT, "The overlapping solvers"): (
        lambda e: e.of("overlapping_.*") and e.iterates_part
    ),
    Cause(_INEXACT, "q = ∞ on raw data"): (
        lambda e: e.call.q == math.inf and e.has_small_x and e.iterates_part
    ),
    Cause(_L1, "`eplb` on entries near 1e-8"): lambda e: e.of("eplb") and e.has_small_x,
    Cause(_INEXACT, "The constrained solvers with a small z"): (
        lambda e: e.call.uses_ball and e.has_small_x and e.iterates_part
    ),
    Cause(_GROUPS, "q other than 1, 2 and ∞, with extreme q or data"): (
        lambda e: e.call.has_general_q and e.iterates_part
    ),
    Cause(_FUSED, "`flsa` with most values of `flag`, or tiny data"): (
        lambda e: e.of("flsa|tesla_proj")
    ),
    Cause(_OVERLAPPING, "`overlapping` reaches `maxIter`"): lambda e: e.of("overlapping"),
    Cause(_TRACE, "Nearly dependent columns; λ just below the threshold for W = 0"): (
        lambda e: e.of("mat_.*") and _is_degenerate(e)
    ),
    Cause(
        _TRACE,
        "`mat_primal`, `mat_dual` have not reached `tol` in 20,000 iterations, as with columns in "
        "mixed units",
    ): lambda e: e.of("mat_.*") and _condition(e) > 1e3,
    Cause(_COVARIANCE, "`opts`"): (
        lambda e: e.of("sparseInverseCovariance") and e.call.opts.keys() & {"maxIter", "xtol"}
    ),
    Cause(_COVARIANCE, "Strong correlation, a singular S or small variances"): (
        lambda e: e.of("sparseInverseCovariance|invCov")
    ),
}


def _condition(e: Evidence) -> float:
    """The condition number of A, within its numerical rank."""
    A = dense(e.call.inputs["A"])
    sigma = np.linalg.svd(A, compute_uv=False)
    sigma = sigma[sigma > max(A.shape) * np.finfo(float).eps * sigma.max(initial=0)]
    return sigma[0] / sigma[-1] if sigma.size else 1


def _is_degenerate(e: Evidence) -> bool:
    return not e.call.recorded("W").any() or _condition(e) > 1e8


def probable_cause(evidence: Evidence) -> Cause | None:
    if evidence.refusal:
        found = (cause for cause, words in REFUSALS.items() if re.search(words, evidence.refusal))
    else:
        found = (cause for cause, applies in DIFFERENCES.items() if applies(evidence))
    return next(found, None)
