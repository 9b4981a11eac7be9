"""A problem for each solver of the engine, whose truth is sparse in that solver's own way."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.harness import Comparison, Settings, least_time
from slep._core.names import TOOLBOX

TASKS = 4
BLOCK = 5

SOLVERS = [name for name in TOOLBOX if hasattr(getattr(slep, name), "recipe")] + ["tesla"]


def design(settings: Settings, m: int, n: int, storage: str) -> Any:
    """``storage`` is a memory order, "C" or "F", or a sparse format with 0.5% of its entries."""
    rng, (m, n) = settings.rng(), settings.shape(m, n)
    if storage in ("C", "F"):
        return np.asarray(correlated_design(rng, m, n, settings.correlation), order=storage)
    size = m * n // 200
    places = rng.integers(m, size=size, dtype=np.int32), rng.integers(n, size=size, dtype=np.int32)
    return scipy.sparse.coo_array((rng.standard_normal(size), places), (m, n)).asformat(storage)


@dataclass(frozen=True)
class Call:
    name: str
    A: Any
    y: np.ndarray
    z: Any
    opts: dict[str, Any]

    def __call__(self) -> Any:
        z = self.z if self.name == "tesla" else [self.z]
        return getattr(slep, self.name)(self.A, self.y, *z, self.opts)

    def on(self, A: Any) -> "Call":
        return replace(self, A=A)

    def but(self, **fields: Any) -> "Call":
        return replace(self, opts=self.opts | fields)

    def checked(self) -> Any:
        """The result, which must be that for an operator, where nothing can be skipped."""
        result, plain = self(), self.on(aslinearoperator(self.A.astype(float, copy=False)))()
        # Rounding decides the line search once a run has converged, so lengths may differ there.
        common = min(len(result.funVal), len(plain.funVal))
        np.testing.assert_allclose(result.funVal[:common], plain.funVal[:common], rtol=1e-8)
        np.testing.assert_allclose(result.x, plain.x, atol=1e-5 * np.abs(plain.x).max())
        return result

    def floor(self, iterations: int, repeats: int) -> float:
        """The time of SLEP's two products in each iteration."""
        x, r = np.ones((self.A.shape[1], *self.y.shape[1:])), np.ones(self.y.shape)
        A = self.A.astype(float, copy=False)
        transposed = A.T
        return iterations * least_time(lambda: (A @ x, transposed @ r), repeats)


def share_nonzero(x: np.ndarray) -> float:
    return np.count_nonzero(x) / x.size


def against_floor(call: Call, settings: Settings, target: float, more: str = "") -> Comparison:
    result = call.checked()
    iterations = len(result.funVal)
    note = f"{iterations} iterations, {share_nonzero(result.x):.1%} non-zero{more}"
    # NumPy and SciPy each have BLAS threads, which spin for a while after a large product and then
    # slow the other's by up to a hundredfold.
    pause = 0.25 if call.A.size > 100_000 else 0
    time.sleep(pause)
    ours = least_time(call, settings.repeats)
    time.sleep(pause)
    floor = call.floor(iterations, 4 * settings.repeats)
    return Comparison("floor", floor, ours, target, note)


def _truth(name: str, rng: np.random.Generator, n: int, k: int, share: float) -> np.ndarray:
    x = np.zeros((n, k))
    if name == "orderLeast":
        count = max(2, round(share * n))
        x[:count] = np.linspace(2, 1, count)[:, None]
        return x
    is_blockwise = k == 1 and name.startswith(("gl", "sg", "tree", "fused", "overlapping"))
    width = BLOCK if is_blockwise else 1
    for block in rng.choice(n // width, max(1, round(share * n / width)), replace=False):
        is_flat = name.startswith(("fused", "tesla"))
        shape = (1, 1) if is_flat else (width, k)
        x[block * width : (block + 1) * width] = rng.choice([-1, 1], shape) * rng.uniform(
            1, 2, shape
        )
    return np.abs(x) if name.startswith("nn") else x


def block_table(n: int, width: int, step: int | None = None, weight: float = 1) -> np.ndarray:
    firsts = np.arange(0, n, step or width)
    return np.array([firsts + 1, np.minimum(firsts + width, n), np.full(firsts.size, weight)])


def _structure(name: str, n: int) -> dict[str, Any]:
    leaves = [[-1], [-1], [1]]
    if name.startswith("gl"):
        return {"ind": np.r_[0:n:BLOCK, n]}
    if name.startswith("sg"):
        return {"ind": block_table(n, BLOCK)}
    if name.startswith(("tree_mt", "tree_mc")):
        tree = np.hstack([leaves, block_table(TASKS, 2), block_table(TASKS, TASKS)])
        return {"ind_t" if "_mt" in name else "ind": tree}
    if name.startswith("tree"):
        return {"ind": np.hstack([leaves, block_table(n, BLOCK), block_table(n, 10 * BLOCK)])}
    if name.startswith("overlapping"):
        return {"G": np.arange(1, n + 1), "ind": block_table(n, 2 * BLOCK, BLOCK)}
    return {"treeFlag": 2} if name == "orderLeast" else {}


def problem(
    name: str,
    A: Any,
    settings: Settings,
    share: float,
    ratio: float,
    steps: int,
    tasks: int = TASKS,
) -> Call:
    """With ``share`` of the true rows non-zero, and a penalty of ``ratio`` times its largest."""
    rng, (m, n) = settings.rng(), A.shape
    has_tasks = "mt" in name or name == "tesla"
    k = tasks if has_tasks or "mc" in name else 1
    x = _truth(name, rng, n, k, share)
    signal = A @ x
    opts = {"rFlag": 1, "tFlag": 5, "maxIter": steps, **_structure(name, n)}
    if has_tasks:
        opts["ind"] = np.linspace(0, m, k + 1).round()
        signal = signal[np.arange(m), np.searchsorted(opts["ind"][1:], np.arange(m), "right")]
    y = with_noise(rng, signal[:, 0] if k == 1 else signal)
    is_logistic = "Logistic" in name or name == "tesla"
    if is_logistic:
        y = np.where(y > 0, 1.0, -1.0)
    z: Any = ratio * (k if name == "tree_mtLogisticR" else 1)
    if name.endswith("C"):
        z = (
            np.linalg.norm(x, axis=1).sum()
            * (1 - ratio) ** 2
            / (y.size**0.25 if is_logistic else 1)
        )
    elif "sg" in name:
        z = (ratio / 2, ratio / 2)
    elif name == "tesla":
        z, opts["rFlag2"] = (ratio, ratio / 2), 1
    elif name.startswith("fused"):
        z, opts["fusedPenalty"] = ratio, ratio
    elif name.startswith("overlapping"):
        lambda_max = np.abs(A.T @ (y / 2 / m if is_logistic else y)).max()
        z = (ratio / 2, ratio / 2 * lambda_max)
    return Call(name, A, y, z, opts)
