"""Small valid calls of every public function, as seeds for tests that treat them all alike.

`CALLS[name]` is a list of makers. Given a folder for files, a maker returns a function and a new
list or dict of its arguments.
"""

from collections import defaultdict
from copy import deepcopy

import numpy as np
from recorded import all_cases

import slep
from slep import genetics, penalties

CALLS = defaultdict(list)

_rng = np.random.default_rng(0)
A = _rng.standard_normal((20, 6))
Y = A[:, :2] + _rng.standard_normal((20, 2))
NESTED = [[0, 1], [2], [0, 1, 2], [3, 4, 5], [0, 1, 2, 3, 4, 5]]
PENALTIES = {
    "L1": {"weights": np.arange(6.0)},
    "Group": {"groups": np.arange(6) // 2, "weights": np.ones(3)},
    "SparseGroup": {"groups": np.arange(6) // 2, "l1_ratio": 0.5},
    "Tree": {"groups": NESTED, "weights": np.ones(5)},
    "Fused": {"fusion": 1.0, "along": "features"},
    "Overlapping": {"groups": [[0, 1, 2], [2, 3, 4], [4, 5]], "l1_ratio": 0.1},
    "LatentGroup": {"groups": [[0, 1, 2], [2, 3, 4], [4, 5]], "weights": np.ones(3)},
    "TraceNorm": {},
    "GraphFused": {"features": np.array([[0, 1, 1], [1, 2, -0.5], [0, 2, 2]]), "fusion": 0.5},
}
DATA = [
    {"A": A, "y": Y[:, 0], "loss": "squares", "sample_weight": np.ones(20)},
    {"A": A, "y": Y, "standardize": True, "ridge": 0.1},
    {"A": A, "y": np.sign(Y[:, 0]), "loss": "logistic", "intercept": True},
]
TIMES = np.c_[np.exp(Y[:, 0]).round(1) + 1, Y[:, 1] > -1]
OTHER_LOSSES = [
    {"A": A, "y": Y[:, 0], "loss": "huber", "offset": A[:, 5]},
    {"A": A, "y": np.exp(Y[:, 0]).round(), "loss": "poisson", "offset": A[:, 5]},
    {"A": A, "y": np.arange(20) % 3, "loss": "multinomial", "sample_weight": np.ones(20)},
    {"A": A, "y": TIMES, "loss": "cox", "sample_weight": np.ones(20), "offset": A[:, 5]},
]
STAGED = {
    "MCP": {"gamma": 3.0, "weights": np.ones(6)},
    "SCAD": {"gamma": 3.7},
    "AdaptiveL1": {"power": 1.0},
    "Relaxed": {"gamma": 0.5},
}
TASKS = {"A": [A[:9], A[9:]], "y": [Y[:9, 0], Y[9:, 1]], "rows": [np.arange(8), np.arange(11)]}


def call(function, arguments):
    return function(**arguments) if isinstance(arguments, dict) else function(*arguments)


def _add(name, arguments, function=None):
    CALLS[name].append(lambda folder: (function or getattr(slep, name), deepcopy(arguments)))


def _add_recorded(case):
    CALLS[case.fn].append(lambda folder: (getattr(slep, case.fn), case.arguments(folder)))


def _add_on_files(name, files):
    def make(folder):
        for k in (1, 2):
            (folder / f"data_{k}.txt").write_text("1 1:0.5 3:2\n-1 2:1\n1 2:-1 3:1\n")
        opts = {"fileName": str(folder / "data"), "fileNum": files, "m": 3 * files, "n": 3}
        return getattr(slep, name), [0.1, opts | {"nFlag": 1, "maxIter": 5}]

    CALLS[name].append(make)


def _add_with_penalty(name, kind, arguments):
    """The penalty's own arguments are open to change too."""
    own = (PENALTIES | STAGED)[kind]

    def function(penalty, **others):
        if type(penalty) is dict and penalty.keys() == own.keys():
            penalty = getattr(penalties, kind)(**penalty)
        return getattr(slep, name)(penalty=penalty, **others)

    _add(name, arguments | {"penalty": own}, function)


def _add_penalty_methods(kind):
    def function(penalty, v, step):
        is_own = type(penalty) is dict and penalty.keys() == PENALTIES[kind].keys()
        made = getattr(penalties, kind)(**(penalty if is_own else PENALTIES[kind]))
        # A feature in no latent group makes the value infinite.
        value = made.value(v) >= 0 if kind == "LatentGroup" else made.value(v)
        return value, made.prox(v, step), made.dual_norm(v) >= 0

    _add(f"penalties.{kind}", [PENALTIES[kind], A[:2].T, 0.5], function)


for _case in all_cases():
    if _case.kind != "error":
        _add_recorded(_case)
for _files in (1, 2):
    _add_on_files("LeastR_seq", _files)
    _add_on_files("LogisticR_seq", _files)
_add("partialDCT", [6, 3, [1, 4, 2]], lambda *given: slep.partialDCT(*given).shape)

_GRID = {"n_lambdas": 3, "min_ratio": 0.3, "max_iter": 200}
_SHARES = {"lambdas": np.array([0.5, 0.2]), "relative": True, "max_iter": 200}
for _kind in PENALTIES:
    _add_penalty_methods(_kind)
for _kind in PENALTIES | STAGED:
    for _data in [*DATA, *OTHER_LOSSES, TASKS]:
        _add_with_penalty("fit", _kind, _data | {"lam": 0.1, "tol": 1e-4, "max_iter": 200})
        _add_with_penalty("path", _kind, _data | _GRID | {"max_features": 5})
        _add_with_penalty("lambda_max", _kind, _data)
    for _data in [*DATA, *OTHER_LOSSES]:
        _data = _data | _SHARES | {"random_state": 0, "n_jobs": 1}
        _add_with_penalty("cross_validate", _kind, _data | {"cv": 2})
        _add_with_penalty("stability_selection", _kind, _data | {"n_runs": 2, "threshold": 0.6})
for _data in [*DATA, *OTHER_LOSSES[1:]]:
    _add_with_penalty("select_by_bic", "L1", _data | _GRID | {"gamma": 0.5})
_add_with_penalty("fit", "L1", {"A": A, "y": Y, "lam": 1, "start": A[:2].T, "nonnegative": True})

_add("LeastRTest", [A, Y, A[:2].T])
_add("LogisticRTest", [A, np.sign(Y[:, 0]), A[0], 0.5])
for _method, _y, _opts in [
    ("LeastR", Y[:, 0], {"rFlag": 1, "nFlag": 1, "maxIter": 20}),
    ("glLeastR", Y[:, 0], {"ind": np.array([0, 2, 6]), "q": 2}),
    ("mtLeastR", Y[:, 0], {"ind": np.array([0, 9, 20]), "tol": 1e-3}),
    ("LogisticR", np.sign(Y[:, 0]), {"rFlag": 1, "sWeight": np.array([1, 2])}),
]:
    _z, _seed = np.array([0.5, 0.2]), {"opts": _opts, "random_state": 0, "n_jobs": 1}
    _data = {"A": A, "y": _y, "method_name": _method}
    _add("kFoldCV", _data | _seed | {"k": 2, "param1": _z, "param2": []})
    _add("leave1OutCV", [A, _y, 0.5, [], _opts, _method])
    _add("pathwise", [A, _y, _z, _opts, _method])
    _add("stabilitySelection", _data | _seed | {"nRuns": 2, "z": _z, "threshold": 0.6})
    if "Least" in _method:
        _add("bolasso", _data | _seed | {"nRuns": 2, "lambda_": 0.5})

_COUNTS, _PLACES = _rng.integers(3, size=(20, 6)), {"chromosome": np.ones(6), "position": A[0]}
_KINSHIP, _FUSION = A @ A.T / 6, penalties.Fused(1)
for _name, _arguments in {
    "kinship": {"X": _COUNTS, "standardize": True},
    "correlation_graph": {"X": A, "threshold": 0.1, "window": 3},
    "ld_tree": {"X": _COUNTS, "thresholds": np.array([0.01, 0.1])} | _PLACES,
    "ld_layers": {"X": _COUNTS, "thresholds": np.array([0.01, 0.1])},
    "response_tree": {"Y": A, "method": "average", "cut": 0.9},
    "linkage_tree": {"linkage": np.array([[0, 1, 0.2, 2], [2, 3, 0.5, 3]]), "cut": 1},
    "null_fit": {"Y": Y, "kinship": _KINSHIP, "covariates": A[:, 5:], "reml": True},
    "mixed_fit": {"A": A, "y": Y, "penalty": penalties.L1(), "lam": 1, "kinship": _KINSHIP},
    "mixed_path": {"A": A, "y": Y, "penalty": genetics.TreeGuided(), "delta": 1} | _GRID,
    "absolute_fused_path": {"A": A, "y": Y[:, 0], "penalty": _FUSION} | _GRID,
}.items():
    _add(f"genetics.{_name}", _arguments, getattr(genetics, _name))
_add("genetics.Genotypes", [_COUNTS, *_PLACES.values()], lambda *a: genetics.Genotypes(*a) @ A[0])
