"""One table of the solvers that take (A, y, z, opts), with a small problem for each."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cvxpy as cp
import numpy as np

import slep

M, N, K = 30, 6, 3
TASKS = [0, 8, 18, 30]
GROUPS = [0, 2, 3, 6]
BLOCKS = np.array([[1, 3, 4], [2, 3, 6], [1.0, 0.5, 1.5]])
FEATURE_TREE = np.array([[-1, 1, 4, 1], [-1, 3, 6, 6], [0.5, 1.0, 0.8, 0.3]])
TASK_TREE = np.array([[-1, 1, 1], [-1, 2, 3], [0.5, 1.0, 0.7]])
OVERLAPS = {"G": [1, 2, 3, 3, 4, 5, 1, 5], "ind": np.array([[1, 4, 7], [3, 6, 8], [1.0, 0.5, 2]])}
# The least-squares data of teslaLeastLogistic, whose second task has none.
SIDE_B, SIDE_Y, SIDE_TASKS = 0.2 * np.eye(5, N, 1) + 0.05, np.linspace(-0.3, 0.5, 5), [0, 2, 2, 5]


# Penalties of an n x k variable x, written from the stated problems.


def l1(x, opts):
    return cp.sum(cp.abs(x))


def _norm(entries, q):
    return cp.norm(entries, "inf" if q in (0, np.inf) else q)


def by_group(x, opts):
    cuts = opts["ind"]
    weights = opts.get("gWeight", np.ones(len(cuts) - 1))
    blocks = zip(cuts, cuts[1:], weights, strict=False)
    return sum(weight * _norm(x[a:b, 0], opts.get("q", 2)) for a, b, weight in blocks)


def by_row(x, opts):
    return sum(_norm(row, opts.get("q", 2)) for row in x)


def _nodes(vector, table, G=None):
    G = np.arange(vector.size) if G is None else np.array(G) - 1
    return sum(
        weight * (cp.norm1(vector) if a < 0 else cp.norm(vector[G[int(a) - 1 : int(b)]]))
        for a, b, weight in table.T
    )


def by_node(x, opts):
    return _nodes(x[:, 0], opts["ind"], opts.get("G"))


def by_row_node(x, opts):
    return sum(_nodes(row, opts.get("ind_t", opts["ind"]), opts.get("G")) for row in x)


def variation(x, opts):
    return cp.sum(cp.abs(cp.diff(x, axis=int(x.shape[1] > 1))))


def heap(x, opts):
    nodes = np.arange(1, x.shape[0])
    parents = {1: nodes - 1, 2: (nodes - 1) // 2, 3: 0 * nodes}[opts.get("treeFlag", 1)]
    return [x >= 0, x[parents] >= x[nodes]]


def nonnegative(x, opts):
    return [x >= 0]


@dataclass(frozen=True)
class Solver:
    """A solver, the norms that the entries of z weigh or bound, and the fields that it needs."""

    name: str
    norms: tuple[Callable, ...]
    required: dict = field(default_factory=dict)
    cone: Callable = lambda x, opts: []
    variants: tuple[dict, ...] = ()  # options that change the problem or the scheme

    def __str__(self):
        return self.name

    def has(self, *parts):
        return any(part in self.name for part in parts)

    @property
    def logistic(self):
        return self.has("Logistic", "tesla")

    @property
    def constrained(self):
        return self.name.endswith("C")

    @property
    def layout(self):
        return "mt" if self.has("mt", "tesla") else "mc" if self.has("mc") else "single"

    @property
    def k(self):
        return 1 if self.layout == "single" else K

    @property
    def z(self):
        z = 0.8 if self.constrained else 2.0
        if self.logistic and not self.constrained:
            z = 0.03 / self.k
        return z if len(self.norms) == 1 else [z, z / 2]

    def data(self):
        rng = np.random.default_rng(1)
        A = rng.standard_normal((M, N)) + 0.3
        signal = A @ [1, 1, 0, 0, -0.5, 0]
        y = signal[:, None] + rng.standard_normal((M, K))
        y = y if self.layout == "mc" else y[:, 0].copy()
        return A, np.sign(y) if self.logistic else y

    def call(self, A, y, z, *opts, **options):
        """The public function, with nothing filled in."""
        if not self.has("tesla"):
            return getattr(slep, self.name)(A, y, z, *opts, **options)
        data = (A, y) if self.name == "tesla" else (A, SIDE_B, y, SIDE_Y)
        return getattr(slep, self.name)(*data, *z, *opts, **options)

    def __call__(self, A=None, y=None, z=None, **fields):
        """A run on the small problem, but for what is given."""
        usual = (*self.data(), self.z)
        given = (old if new is None else new for new, old in zip((A, y, z), usual, strict=True))
        return self.call(*given, self.required | fields)


RIDGE, WEIGHTS = {"rsL2": 0.3}, {"sWeight": [1, 3]}
LIFTED = {"mFlag": 1}, {"mFlag": 1, "lFlag": 1}
ADAPTIVE, RESTART = {"lFlag": 1}, {"rStartNum": 7}
NORMS = {"q": 1}, {"q": 1.5}, {"q": 4}, {"q": np.inf}
GROUP_WEIGHTS = {"gWeight": [1, 0.4, 2]}, {"gWeight": [1, 0.4, 2], "mFlag": 1}
FUSION = {"fusedPenalty": 0.02}, {"fusedPenalty": 3}
SHUFFLED = {"G": [4, 1, 6, 2, 5, 3]}


def _both_losses(pattern, norms, required=None, cone=Solver.cone, both=(), least=(), logistic=()):
    return [
        Solver(pattern.format(loss), norms, required or {}, cone, (*both, *own))
        for loss, own in (("Least", least), ("Logistic", logistic))
    ]


SOLVERS = [
    *_both_losses("{}R", (l1,), both=[RIDGE, *LIFTED], logistic=[WEIGHTS]),
    *_both_losses("{}C", (l1,), both=[RIDGE, ADAPTIVE], logistic=[WEIGHTS]),
    *_both_losses("nn{}R", (l1,), cone=nonnegative, both=[RIDGE], logistic=[WEIGHTS]),
    *_both_losses("nn{}C", (l1,), cone=nonnegative, both=[RIDGE], logistic=[WEIGHTS]),
    *_both_losses(
        "gl{}R",
        (by_group,),
        {"ind": GROUPS},
        both=[*NORMS, *LIFTED, *GROUP_WEIGHTS],
        logistic=[WEIGHTS],
    ),
    *_both_losses("mt{}R", (by_row,), {"ind": TASKS}, both=[*NORMS, *LIFTED]),
    *_both_losses("mc{}R", (by_row,), both=[*NORMS, *LIFTED], least=[RESTART]),
    *_both_losses("mt{}C", (by_row,), {"ind": TASKS}, both=[ADAPTIVE]),
    *_both_losses("mc{}C", (by_row,), both=[ADAPTIVE]),
    *_both_losses("sg{}R", (l1, by_node), {"ind": BLOCKS}, both=[RESTART], logistic=[WEIGHTS]),
    Solver("mc_sgLeastR", (l1, by_row), variants=({"q": 0}, RESTART)),
    *_both_losses(
        "tree_{}R",
        (by_node,),
        {"ind": FEATURE_TREE},
        both=[SHUFFLED],
        least=[RESTART],
        logistic=[WEIGHTS],
    ),
    *_both_losses("tree_mt{}R", (by_row_node,), {"ind": TASKS, "ind_t": TASK_TREE}, both=[RESTART]),
    *_both_losses("tree_mc{}R", (by_row_node,), {"ind": TASK_TREE}, both=[{"G": [3, 1, 2]}]),
    *_both_losses(
        "fused{}R",
        (l1,),
        both=[*FUSION, FUSION[0] | RESTART],
        least=[FUSION[1] | ADAPTIVE],
        logistic=[FUSION[0] | RIDGE | WEIGHTS],
    ),
    *_both_losses(
        "overlapping_{}R", (l1, by_node), OVERLAPS, both=[RESTART], logistic=[RIDGE, WEIGHTS]
    ),
    Solver("orderLeast", (l1,), {}, heap, ({"treeFlag": 2}, {"treeFlag": 3}, ADAPTIVE)),
    Solver("tesla", (l1, variation), {"ind": TASKS}),
    Solver("teslaLeastLogistic", (l1, variation), {"ind1": TASKS, "ind2": SIDE_TASKS}),
]
NAMED = {solver.name: solver for solver in SOLVERS}


def normalised(A, nFlag):
    """Â under the default mu and nu."""
    nu = np.sqrt(np.mean(A**2, axis=nFlag - 1, keepdims=True))
    return (A - A.mean(axis=0)) / np.where(nu > 1e-10, nu, 1)
