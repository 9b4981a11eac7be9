"""Random problems for the certified solver: any loss and penalty, in awkward sizes and layouts."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.special import logsumexp, xlogy

from slep import genetics, penalties
from slep.losses import Cox, as_loss

LOSSES = ["squares", "huber", "logistic", "multinomial", "poisson", "cox"]


def _wide_indices(A):
    S = scipy.sparse.csr_array(A)
    S.indices, S.indptr = S.indices.astype(np.int64), S.indptr.astype(np.int64)
    return S


def _unaligned(A):
    return np.frombuffer(b"\0" + A.tobytes(), offset=1).reshape(A.shape)


# Each holds the counts 0, 1 and 2 exactly.
STORAGES = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda A: A[::-1].repeat(2, axis=1)[::-1, ::2],
    "unaligned": _unaligned,
    "singles": lambda A: np.asfortranarray(A, np.float32),
    "bytes": lambda A: np.ascontiguousarray(A, np.int8),
    "csc": scipy.sparse.csc_array,
    "csr": scipy.sparse.csr_array,
    "csr with wide indices": _wide_indices,
    "genotypes": genetics.Genotypes,
}


def _labels(rng, n):
    """Groups of unequal sizes, side by side or scattered."""
    labels = np.cumsum(rng.random(n) < 1 / rng.choice([1, 3, 9, 40]))
    return rng.permutation(labels) if rng.random() < 0.3 else labels


def _windows(rng, n):
    step, more = rng.choice([1, 3, 7]), rng.choice([1, 2, 10])
    order = rng.permutation(n) if rng.random() < 0.3 else np.arange(n)
    return [order[first : first + step + more] for first in range(0, n, step)]


def _sets(rng, n):
    """Of any size, as gene sets are. Some features are in none, and some sets repeat."""
    sets = [rng.permutation(n)[: rng.integers(1, 34)] for _ in range(1 + n // 7)]
    return [*sets, sets[0]]


def _edges(rng, n):
    pairs = np.unique(np.sort(rng.integers(n, size=(2 * n, 2))), axis=0)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    return np.c_[pairs, rng.choice([1, 0.3, -0.5], len(pairs))]


def _nested(n):
    return [
        np.arange(n)[first : first + size] for size in (1, 5, 35) for first in range(0, n, size)
    ]


# For n features and k columns of coefficients.
PENALTIES = {
    "lasso": lambda rng, n, k: penalties.L1(rng.uniform(0.5, 2, n)),
    "rows": lambda rng, n, k: penalties.Group(),
    "groups": lambda rng, n, k: penalties.Group(_labels(rng, n)),
    "sparse groups": lambda rng, n, k: penalties.SparseGroup(_labels(rng, n), 0.4),
    "tree": lambda rng, n, k: penalties.Tree(_nested(n)),
    "response tree": lambda rng, n, k: penalties.ResponseTree(_nested(k)),
    "overlapping": lambda rng, n, k: penalties.Overlapping(
        _windows(rng, n), l1_ratio=rng.choice([0, 0.2])
    ),
    "latent windows": lambda rng, n, k: penalties.LatentGroup(_windows(rng, n)),
    "latent sets": lambda rng, n, k: penalties.LatentGroup(_sets(rng, n)),
    "fused": lambda rng, n, k: penalties.Fused(0.5),
    "feature graph": lambda rng, n, k: penalties.GraphFused(features=_edges(rng, n), fusion=0.2),
    "response graph": lambda rng, n, k: penalties.GraphFused(_edges(rng, k), fusion=0.2),
    "two graphs": lambda rng, n, k: penalties.GraphFused(_edges(rng, k), _edges(rng, n), 0.2),
    "lasso + rows": lambda rng, n, k: 0.3 * penalties.L1() + penalties.Group(),
    "fused tasks + rows": lambda rng, n, k: (
        penalties.Fused(0.7, along="tasks") + 0.5 * penalties.Group()
    ),
    "rows + overlapping": lambda rng, n, k: (
        penalties.Group() + 2 * penalties.Overlapping(_windows(rng, n))
    ),
    "trace norm": lambda rng, n, k: penalties.TraceNorm(),
}
STAGED = {
    "MCP": lambda rng, n, k: penalties.MCP(rng.choice([1.5, 3])),
    "SCAD": lambda rng, n, k: penalties.SCAD(),
    "adaptive": lambda rng, n, k: penalties.AdaptiveL1(),
    "relaxed": lambda rng, n, k: penalties.Relaxed(gamma=rng.choice([0, 0.5])),
}


def counts(rng, m, n):
    """Correlated columns of 0, 1 and 2. Some repeat, and some are constant."""
    A = rng.binomial(2, rng.uniform(0.1, 0.5, n), (m, n)).astype(float)
    A[:, 1:] = np.where(rng.random((m, n - 1)) < rng.choice([0, 0.6]), A[:, :-1], A[:, 1:])
    A[:2, 0] = 0, 2
    if n > 6:
        A[:, rng.integers(1, n)], A[:, rng.integers(1, n)] = A[:, 0], rng.integers(2)
    return A


def response(rng, A, loss, k=1):
    """k classes, or k columns. Every class occurs, and so does a count or an event."""
    m, used = len(A), rng.permutation(A.shape[1])[:30]
    p = A[:, used] @ rng.standard_normal((len(used), k)) + rng.standard_normal((m, k))
    p = (p - p.mean(axis=0)) / p.std(axis=0)
    if loss == "multinomial":
        return np.r_[np.arange(k), p.argmax(axis=1)[k:]]
    if loss == "cox":
        times = np.round(np.exp(-p[:, 0]) * rng.choice([2, 1e6])) + 1
        y = np.c_[times, rng.random(m) < 0.7, rng.integers(rng.choice([1, 2, 9]), size=m)]
        y[:2] = [1, 1, 0], [2, 1, 0]
        return y
    y = {"logistic": np.sign(p), "poisson": rng.poisson(np.exp(p)) * 1.0}.get(loss, 3 * p + 1)
    y[:2] = [[1], [-1 if loss == "logistic" else 3]]
    return y[:, 0] if k == 1 else y


@dataclass
class Problem:
    """`blocks` has the matrix of each task, or the one matrix that all columns of y share."""

    blocks: list
    y: object
    penalty: penalties.Penalty
    options: dict

    def call(self, function, *lambdas, storage=np.asfortranarray, **more):
        A = list(map(storage, self.blocks))
        A = A if len(A) > 1 else A[0]
        return function(A, self.y, self.penalty, *lambdas, **self.options | more)

    def objective(self, fit):
        """From the documented formulas in NumPy, and the penalty's `value`."""
        loss, x = as_loss(self.options["loss"]), fit.coef.reshape(len(fit.coef), -1)
        parts = self.y, self.options["sample_weight"], self.options["offset"]
        c, total, mass = np.broadcast_to(fit.intercept, x.shape[1]), 0, 0
        spreads = np.ones_like(x)
        for t, A in enumerate(self.blocks):
            own = slice(t, t + 1) if len(self.blocks) > 1 else slice(None)
            y, w, offset = (part[t] if isinstance(part, list) else part for part in parts)
            w = np.ones(len(A)) if w is None else w
            p = A @ x[:, own] + c[own] + (0 if offset is None else offset.reshape(len(A), -1))
            total += _summed(loss, p[w > 0], y[w > 0], w[w > 0])
            mass += w.sum() * (1 if loss.name == "multinomial" else p.shape[1])
            if self.options["standardize"]:
                is_centred = self.options["intercept"] or loss.name == "cox"
                squares = (A - is_centred * np.average(A, 0, w)) ** 2
                spreads[:, own] = np.sqrt(np.average(squares, 0, w))[:, None]
        x = x * spreads
        penalty = fit.lam * self.penalty.value(x) + self.options["ridge"] / 2 * (x**2).sum()
        return total / (1 if loss.name in ("squares", "huber") else mass) + penalty


def _summed(loss, p, y, w):
    if loss.name == "multinomial":
        return w @ (logsumexp(p, axis=1) - p[np.arange(len(y)), y])
    if loss.name == "cox":
        return _partial_likelihood(p[:, 0], *y.T, w, loss.ties == "efron")
    y = y.reshape(p.shape)
    if loss.name == "logistic":
        return (w @ np.logaddexp(0, -y * p)).sum()
    if loss.name == "poisson":
        return (w @ (np.exp(p) - y - y * p + xlogy(y, y))).sum()
    inside = np.minimum(abs(p - y), getattr(loss, "delta", np.inf))
    return (w @ (inside * (abs(p - y) - inside / 2))).sum()


def _partial_likelihood(p, time, event, strata, w, is_efron):
    total, risks = -(w * event) @ p, w * np.exp(p)
    for when, stratum in set(zip(time[event == 1], strata[event == 1], strict=True)):
        at_risk = (time >= when) & (strata == stratum)
        dead = at_risk & (event == 1) & (time == when)
        left = 1 - np.arange(dead.sum()) / dead.sum() if is_efron else np.ones(1)
        sums = risks[at_risk & ~dead].sum() + left * risks[dead].sum()
        total += w[dead].sum() * np.log(sums / (left * w[dead].sum())).mean()
    return total


def problem(rng, loss, penalty, m, n, k):
    """With k classes, responses or tasks. Options are drawn too."""
    k = max(k, 2) if loss == "multinomial" else k
    m = max(m, k + 3)
    has_tasks = k > 1 and loss != "multinomial" and (loss == "cox" or rng.random() < 0.3)
    sizes = rng.integers(m // 2 + 2, m + 1, k) if has_tasks else [m]
    blocks = [counts(rng, size, n) for size in sizes]

    def each(make, chance=1):
        values = list(map(make, blocks))
        return None if rng.random() > chance else values if has_tasks else values[0]

    def weights(A):
        is_used = (rng.random(len(A)) < 0.8) | (np.arange(len(A)) <= k)
        return rng.uniform(0.2, 3, len(A)) * is_used

    outputs = (k,) if loss == "multinomial" else ()
    options = {
        "loss": Cox(rng.choice(["efron", "breslow"])) if loss == "cox" else loss,
        "sample_weight": each(weights, 0.3),
        "offset": each(lambda A: rng.uniform(-1, 1, (len(A), *outputs)), 0.2),
        "intercept": rng.random() < 0.8,
        # A column that is constant in one task only would have no unit there.
        "standardize": rng.random() < 0.3 and not has_tasks,
        "ridge": rng.choice([0, 0, 0, 0.05]),
    }
    y = each(lambda A: response(rng, A, loss, 1 if has_tasks else k))
    return Problem(blocks, y, (PENALTIES | STAGED)[penalty](rng, n, k), options)
