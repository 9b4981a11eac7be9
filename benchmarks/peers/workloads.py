"""Paths to be timed. Each knows its own objective, apart from any solver."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse
import scipy.special
from numpy.lib.stride_tricks import sliding_window_view

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.genetics import real_data
from slep import penalties

BLOCK = 10
L1_RATIO = 0.5
FUSION = 2.0


def partial_likelihood(p, y):
    """For times without ties."""
    order = np.argsort(-y[:, 0])
    return y[order, 1] @ (np.logaddexp.accumulate(p[order]) - p[order]) / len(p)


LOSSES = {
    "squares": lambda p, y: np.sum((p - y) ** 2) / 2,
    "logistic": lambda p, y: np.logaddexp(0, -y * p).mean(),
    "multinomial": lambda p, y: -np.sum(y * scipy.special.log_softmax(p, axis=1)) / len(y),
    "poisson": lambda p, y: scipy.special.kl_div(y, np.exp(p)).mean(),
    "cox": partial_likelihood,
}


@dataclass
class Workload:
    """`kind` names the penalty. Groups have weight 1. Least squares has no intercept.

    Groups have `block` features; overlapping ones share half with the next. A tree has blocks of
    each size in `layers`. `given` is A as slep gets it, while peers always get their fastest form.
    """

    kind: str
    A: object
    y: np.ndarray
    shares: np.ndarray
    loss: str = "squares"
    block: int = BLOCK
    layers: tuple = (1, 10, 100)
    given: object = None

    def __post_init__(self):
        n = self.A.shape[1]
        self.given = self.A if self.given is None else self.given
        labels, ones = np.arange(n) // self.block, np.ones(n // self.block)
        windows = sliding_window_view(np.arange(n), self.block)[:: self.block // 2]
        self.windows = windows
        self.penalty = {
            "lasso": penalties.L1,
            "rows": penalties.Group,
            "group": lambda: penalties.Group(labels, ones),
            "sparse group": lambda: penalties.SparseGroup(labels, L1_RATIO, ones),
            "tree": lambda: penalties.Tree(
                [group for size in self.layers for group in np.arange(n).reshape(-1, size)]
            ),
            "fused": lambda: penalties.Fused(FUSION),
            "overlapping": lambda: penalties.Overlapping(list(windows), np.ones(len(windows))),
            "trace": penalties.TraceNorm,
        }[self.kind]()
        self.options = {"loss": self.loss, "intercept": self.loss != "squares"}
        self.logistic = self.loss == "logistic"
        self.lambdas = self.shares * slep.lambda_max(self.A, self.y, self.penalty, **self.options)

    def omega(self, x):
        def norms(size):
            return np.linalg.norm(x.reshape(len(x) // size, -1), axis=1).sum()

        return {
            "lasso": lambda: np.abs(x).sum(),
            "rows": lambda: norms(1),
            "group": lambda: norms(self.block),
            "sparse group": lambda: L1_RATIO * norms(1) + (1 - L1_RATIO) * norms(self.block),
            "tree": lambda: sum(map(norms, self.layers)),
            "fused": lambda: norms(1) + FUSION * np.abs(np.diff(x)).sum(),
            "overlapping": lambda: np.linalg.norm(x[self.windows], axis=1).sum(),
            "trace": lambda: np.linalg.norm(x, "nuc"),
        }[self.kind]()

    def objectives(self, coefs, intercepts):
        used = np.flatnonzero(coefs.reshape(*coefs.shape[:2], -1).any(axis=(0, 2)))
        columns, values = self.A[:, used], []
        for x, c, lam in zip(coefs, intercepts, self.lambdas, strict=True):
            values.append(LOSSES[self.loss](columns @ x[used] + c, self.y) + lam * self.omega(x))
        return np.array(values)


def shares(count, least):
    return np.geomspace(1, least, count)


def design(settings, rng, m, n):
    m, n = settings.shape(m, n)
    return np.asfortranarray(correlated_design(rng, m, n // 100 * 100, settings.correlation))


def truth(rng, n, blocks, size=1, filled=1.0, responses=()):
    """Normal values on a share `filled` of some blocks."""
    x = np.zeros((n // size, size, *responses))
    shape = (blocks, *x.shape[1:])
    x[rng.choice(len(x), blocks, False)] = rng.standard_normal(shape) * (rng.random(shape) < filled)
    return x.reshape(n, *responses)


def dense(settings, kind, shape, grid, **support):
    rng = settings.rng()
    A = design(settings, rng, *shape)
    return Workload(kind, A, with_noise(rng, A @ truth(rng, A.shape[1], **support)), grid)


def logistic(settings):
    lasso = dense(settings, "lasso", (500, 20_000), shares(100, 0.01), blocks=50)
    return Workload("lasso", lasso.A, np.sign(lasso.y), lasso.shares, "logistic")


def fused(settings):
    rng = settings.rng()
    A = design(settings, rng, 300, 5000)
    x = np.repeat(truth(rng, A.shape[1] // 20, 8), 20)
    return Workload("fused", A, with_noise(rng, A @ x), np.array([0.02]))


def words(settings, unit_columns=False):
    """Counts of 130 words per row: half by Zipf's law, and half by that of one of 20 topics."""
    rng = settings.rng()
    m, n = settings.shape(10_000, 50_000)
    chances = 1 / np.arange(1, n + 1)
    drawn = rng.choice(n, (m, 130), p=chances / chances.sum())
    topics = np.array([rng.permutation(n) for _ in range(20)])
    drawn[:, 65:] = topics[rng.integers(20, size=(m, 1)), drawn[:, 65:]]
    rows = np.arange(m, dtype=np.int32).repeat(130)
    A = scipy.sparse.csc_matrix((np.ones(drawn.size), (rows, drawn.ravel())), (m, n))
    norms = np.sqrt(np.asarray(A.power(2).sum(axis=0)).ravel())
    x = np.zeros(n)
    x[np.argsort(-norms)[:2000]] = truth(rng, 2000, 200)
    if unit_columns:
        A.data /= np.repeat(norms, np.diff(A.indptr))
    else:
        x /= np.maximum(norms, 1)
    return Workload("lasso", A, with_noise(rng, A @ x), shares(100, 0.02))


def mice(settings, kind="lasso"):
    """CD8 counts on standardised markers, in the stock mice of Valdar et al. (2006)."""
    dosages, _, _, traits = real_data.mice()
    measured = ~np.isnan(traits[:, 0])
    A, y = dosages[measured], traits[measured, 0]
    A = A[:, A.std(axis=0) > 0]
    A = A[:, : A.shape[1] // BLOCK * BLOCK]
    A = np.asfortranarray((A - A.mean(axis=0)) / A.std(axis=0))
    return Workload(kind, A, y - y.mean(), shares(100, 0.05))
