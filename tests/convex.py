"""Small problems for the certified solver, and their optima according to CVXPY."""

import warnings
from dataclasses import dataclass, field

import cvxpy as cp
import numpy as np
import scipy.sparse
import scipy.special
from cvxpy.transforms import indicator
from scipy.sparse.linalg import aslinearoperator

import slep
from slep import penalties

TIGHT = 1e-9
N = 24
LABELS = np.arange(N) % 6
BLOCKS = [np.flatnonzero(label == LABELS) for label in range(6)]
NESTED = [np.arange(12), *np.arange(N).reshape(6, 4), *np.arange(N)[:, None], np.arange(12, N)]
WINDOWS = [np.arange(first, first + 6) for first in range(0, N - 5, 3)]

PENALTIES = {
    "l1": penalties.L1(),
    "group": penalties.Group(LABELS),
    "rows": penalties.Group(),
    "sparse-group": penalties.SparseGroup(BLOCKS, 0.4),
    "tree": penalties.Tree(NESTED),
    "fused": penalties.Fused(1.5),
    "fused-tasks": penalties.Fused(0.7, along="tasks"),
    "overlapping": penalties.Overlapping(WINDOWS, l1_ratio=0.2),
    "trace": penalties.TraceNorm(),
    "latent": penalties.LatentGroup([*WINDOWS, BLOCKS[1], np.arange(2)]),
    "fused-tasks+rows": penalties.Fused(0.7, along="tasks") + 0.5 * penalties.Group(),
}


def omega(penalty, x):
    """The penalty of an n x k CVXPY expression, from its documented formula."""
    n, k = x.shape
    if hasattr(penalty, "penalties"):
        return sum(omega(term, x) for term in penalty.penalties)
    if hasattr(penalty, "factor"):
        return penalty.factor * omega(penalty.penalty, x)
    if isinstance(penalty, penalties.TraceNorm):
        return cp.normNuc(x) if k > 1 else cp.norm(x[:, 0])
    if isinstance(penalty, penalties.Fused):
        chains = x if penalty.along == "features" else x.T
        jumps = cp.sum(cp.abs(chains[1:] - chains[:-1])) if chains.shape[0] > 1 else 0
        return cp.sum(cp.abs(x)) + penalty.fusion * jumps
    if isinstance(penalty, penalties.GraphFused):
        graphs = (
            (x.T, penalty.responses, penalty.fusion),
            (x, penalty.features, penalty.feature_fusion),
        )
        return cp.sum(cp.abs(x)) + sum(
            fusion * abs(w) * cp.sum(cp.abs(lines[int(a)] - np.sign(w) * lines[int(b)]))
            for lines, edges, fusion in graphs
            for a, b, w in edges
        )
    weights = penalty.weights
    if isinstance(penalty, penalties.ResponseTree):
        weights = np.ones(len(penalty.groups)) if weights is None else weights
        return weights @ cp.hstack([cp.sum(cp.norm(x[:, g], axis=1)) for g in penalty.groups])
    if isinstance(penalty, penalties.L1):
        return cp.sum((np.ones(n) if weights is None else weights) @ cp.abs(x))
    groups = np.arange(n)[:, None] if penalty.groups is None else penalty.groups
    if weights is None:
        weights = [1 if isinstance(penalty, penalties.Tree) else len(g) ** 0.5 for g in groups]
    if isinstance(penalty, penalties.LatentGroup):
        return latent_norm(groups, weights, x)
    ratio = getattr(penalty, "l1_ratio", 0)
    norms = cp.hstack([cp.norm(x[g], "fro") for g in groups])
    return ratio * cp.sum(cp.abs(x)) + (1 - ratio) * (np.array(weights) @ norms)


def task_loss(loss, p, y, w):
    """The summed loss of one task's CVXPY predictions, from its documented formula."""
    if loss.name == "logistic":
        return w @ cp.logistic(cp.multiply(-y, p))
    if loss.name == "huber":
        return w @ cp.huber(p - y, loss.delta) / 2
    if loss.name == "poisson":
        return w @ (cp.exp(p) - y - cp.multiply(y, p) + scipy.special.xlogy(y, y))
    if loss.name == "cox":
        return partial_likelihood(p, y, w, loss.ties)
    return w @ cp.square(p - y) / 2


def partial_likelihood(p, y, w, ties):
    """Its negative logarithm, less the least value of that."""
    time, event, strata = y[:, 0], (y[:, 1] == 1) & (w > 0), y[:, 2:].sum(axis=1)
    loss = -(w * event) @ p
    for when, stratum in set(zip(time[event], strata[event], strict=True)):
        at_risk = (time >= when) & (strata == stratum) & (w > 0)
        dead = at_risk & event & (time == when)
        terms = np.count_nonzero(dead) if ties == "efron" else 1
        for share in 1 - np.arange(terms) / terms:
            logs = np.log((w * np.where(dead, share, 1))[at_risk] / (share * w[dead].sum()))
            loss += w[dead].sum() / terms * cp.log_sum_exp(p[np.flatnonzero(at_risk)] + logs)
    return loss


def latent_norm(groups, weights, x):
    """The least weighted sum of the norms of parts that add up to x."""
    n, k = x.shape
    used = [(g, w) for g, w in zip(groups, weights, strict=True) if len(g) and w < np.inf]
    if x.is_constant():
        return cp.Constant(least_split(used, np.reshape(x.value, (n, k))))
    parts = [cp.Variable((len(g), k)) for g, _ in used]
    whole = sum(np.eye(n)[:, g] @ part for (g, _), part in zip(used, parts, strict=True))
    norms = sum(w * cp.norm(part, "fro") for (_, w), part in zip(used, parts, strict=True))
    return norms + indicator([whole == x])


def least_split(used, x):
    """From above, by reweighting, which soon has more digits than CVXPY gives."""
    table = np.transpose([np.isin(np.arange(len(x)), g) for g, _ in used]).astype(float)
    weights = np.array([w for _, w in used], float)
    squares = (x**2).sum(axis=1) * ~table[:, weights == 0].any(axis=1)
    table = table[squares > 0][:, weights > 0]
    weights, squares = weights[weights > 0], squares[squares > 0]
    if not table.any(axis=1).all():
        return np.inf
    eta, upper = np.ones(len(weights)), 0.0
    for _ in range(200_000 if len(squares) else 0):
        sums = table @ eta
        growth = np.sqrt(squares / sums**2 @ table) / weights
        eta = np.maximum(eta * growth, 1e-100 * eta.max())
        upper = weights**2 @ eta
        if upper <= (1 + 1e-13) * (squares / sums).sum() / growth.max():
            break
    return upper


@dataclass
class Case:
    """The arguments of a call, but for lam."""

    A: object
    y: object
    penalty: penalties.Penalty
    options: dict = field(default_factory=dict)

    def call(self, function, *lam, **more):
        return function(self.A, self.y, self.penalty, *lam, **self.options | more)

    @property
    def loss(self):
        return slep.losses.as_loss(self.options.get("loss", "squares"))

    def tasks(self):
        """The matrix, the response and the weights of each column of coef."""
        weights = self.options.get("sample_weight")
        if isinstance(self.A, list):
            parts = zip(self.A, self.y, weights or [None] * len(self.A), strict=True)
        elif self.loss.name == "cox":
            parts = [(self.A, self.y, weights)]
        else:
            Y = self.y.reshape(len(self.y), -1).T
            if self.loss.name == "multinomial":
                Y = np.unique(Y)[:, None] == Y
            weights = np.broadcast_to(1 if weights is None else np.transpose(weights), Y.shape)
            parts = zip([self.A] * len(Y), Y, weights, strict=True)
        return [
            (a.toarray() if scipy.sparse.issparse(a) else a, y, np.ones(len(y)) if w is None else w)
            for a, y, w in parts
        ]

    def offsets(self, k):
        offset = self.options.get("offset")
        if offset is None or isinstance(offset, list):
            return offset or [0] * k
        return np.broadcast_to(offset.T, (k, len(offset)))

    def objective(self, x, c, lam):
        tasks = self.tasks()
        offsets = self.offsets(len(tasks))
        predictions = [a @ x[:, t] + c[t] + offsets[t] for t, (a, _, _) in enumerate(tasks)]
        if self.loss.name == "multinomial":
            scores, marks, w = (
                cp.vstack(predictions),
                np.array([y for _, y, _ in tasks]),
                tasks[0][2],
            )
            own = cp.sum(cp.multiply(marks.astype(float), scores), axis=0)
            loss = w @ (cp.log_sum_exp(scores, axis=0) - own) / w.sum()
        else:
            pairs = zip(predictions, tasks, strict=True)
            loss = sum(task_loss(self.loss, p, y, w) for p, (_, y, w) in pairs)
            if self.loss.name in ("logistic", "poisson", "cox"):
                loss /= sum(w.sum() for _, _, w in tasks)
        if self.options.get("standardize"):
            x = cp.multiply(np.transpose([self.spreads(a, w) for a, _, w in tasks]), x)
        ridge = self.options.get("ridge", 0)
        return loss + lam * omega(self.penalty, x) + ridge / 2 * cp.sum_squares(x)

    def spreads(self, a, w):
        centre = np.average(a, 0, w) if self.options.get("intercept", True) else 0
        return np.sqrt(np.average((a - centre) ** 2, 0, w))

    def value_at(self, coef, intercept, lam):
        x = cp.Constant(coef.reshape(len(coef), -1))
        return float(self.objective(x, np.atleast_1d(intercept), lam).value)

    def optimum(self, lam):
        """The objective at CVXPY's solution, which is feasible: an upper bound on the minimum."""
        tasks = self.tasks()
        nonnegative = self.options.get("nonnegative", False)
        x, c = cp.Variable((tasks[0][0].shape[1], len(tasks))), cp.Variable(len(tasks))
        free = self.options.get("intercept", True)
        problem = cp.Problem(
            cp.Minimize(self.objective(x, c * free, lam)), [x >= 0] if nonnegative else []
        )
        problem.solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10)
        coef = np.maximum(x.value, 0) if nonnegative else x.value
        return self.value_at(coef, c.value * free, lam)


def make_case(rng, penalty, loss="squares", layout="single", storage=np.asarray, m=18, **options):
    """`layout` is "single", "responses" or "tasks"; `storage` converts each dense matrix."""

    def design(rows):
        a = rng.standard_normal((rows, N)) + 0.5
        a[:, 1:] += 0.6 * a[:, :-1]
        return a * (rng.random(a.shape) < 0.6)

    def response(a):
        y = a[:, :8] @ rng.standard_normal(8) + rng.standard_normal(len(a))
        name = getattr(loss, "name", loss)
        if name == "multinomial":
            return np.digitize(y, np.quantile(y, [0.25, 0.6]))
        if name == "poisson":
            return rng.poisson(2 * np.exp((y - y.mean()) / y.std())).astype(float)
        if name == "cox":  # with ties, and two strata
            time = np.round(3 * (y.max() - y) / y.std())
            return np.column_stack([time, rng.random(len(a)) < 0.7, np.arange(len(a)) % 3 == 0])
        return np.where(y > np.quantile(y, 0.4), 1.0, -1.0) if name == "logistic" else y + 2

    options = {"loss": loss, **options}
    if layout == "tasks":
        A = [design(rows) for rows in (m, m - 5, m + 3)]
        return Case([storage(a) for a in A], [response(a) for a in A], penalty, options)
    A = design(m)
    y = response(A) if layout == "single" else np.transpose([response(A) for _ in range(3)])
    return Case(storage(A), y, penalty, options)


def assert_certified(case, share=0.15, lam=None):
    """Tight fits match CVXPY; loose and unfinished ones are no worse than their gaps say."""
    lam = share * case.call(slep.lambda_max) if lam is None else lam
    best = case.optimum(lam)
    tight = case.call(slep.fit, lam, tol=TIGHT)
    assert tight.converged
    assert tight.gap <= TIGHT * tight.objective
    assert abs(tight.objective - best) <= 1e-6 * best
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", slep.ConvergenceWarning)
        rough = [case.call(slep.fit, lam, **stop) for stop in ({"tol": 0.03}, {"max_iter": 2})]
    for fit in (tight, *rough):
        assert fit.objective - fit.gap <= min(best, tight.objective) * (1 + 1e-13)
    for fit in (tight, rough[1]):
        assert abs(fit.objective - case.value_at(fit.coef, fit.intercept, lam)) <= 1e-11 * best
    return tight


def assert_agrees_with_an_operator(A, y, penalty, **options):
    """An operator has no columns, so it takes plain gradient steps."""
    ours, plain = (slep.path(form, y, penalty, **options) for form in (A, aslinearoperator(A)))
    assert ours.converged.all()
    np.testing.assert_allclose(ours.objective, plain.objective, rtol=1e-6)
