"""Store one object of each kind, with its answers: python tests/stored/make.py COMMIT.pickle

Run it with the released version installed. A file that it has made is never changed.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from answers import A, answers

import slep
from slep import estimators, genetics, penalties

Y = A[:, :3] + 0.3 * np.cos(np.arange(120.0).reshape(40, 3) ** 2)
y, labels = Y[:, 0], np.where(Y[:, 0] > 0, "ill", "well")
L1, GRID = penalties.L1(), {"n_lambdas": 3, "min_ratio": 0.1}
SIGNS, OPTS = np.sign(y), {"rFlag": 1, "maxIter": 5}
WINDOWS = {"G": np.array([1, 2, 3, 3, 4, 5, 6]), "ind": np.array([[1, 4], [3, 7], [1, 1]])}


def certified():
    table = pd.DataFrame(A, columns=list("abcdef"))
    yield "fit", slep.fit(A, y, L1, 1)
    yield "logistic fit", slep.fit(A, labels, L1, 0.02, "logistic")
    yield "path", slep.path(A, Y, penalties.Group(), **GRID)
    yield "logistic path", slep.path(A, labels, L1, loss="logistic", **GRID)
    yield "cross-validation", slep.cross_validate(table, labels, L1, loss="logistic", cv=3, **GRID)
    yield "stability", slep.stability_selection(table, y, L1, n_runs=4, **GRID)
    for penalty in (
        penalties.L1(np.arange(1, 7)),
        penalties.Group(list("aabbcc"), [1, 2, 3]),
        penalties.SparseGroup([[0, 1], [2, 3]], 0.5),
        penalties.Tree([[0, 1], [0], [2, 3, 4]]),
        penalties.Overlapping([[0, 1, 2], [2, 3, 4, 5]]),
        penalties.Fused(2, "tasks"),
        penalties.TraceNorm(),
        penalties.ResponseTree([[0], [0, 1], [2]]),
        penalties.GraphFused([(0, 1, -1)], [(2, 3)]),
    ):
        yield type(penalty).__name__, penalty


def fitted_estimators():
    for estimator, response in (
        (estimators.SparseRegressor(penalties.Group()), Y),
        (estimators.SparseRegressorCV(alphas=3, cv=3), y),
        (estimators.SparseClassifier(), Y.argmax(axis=1)),
        (estimators.SparseClassifierCV(alphas=3, cv=3), labels),
        (estimators.StabilitySelector(n_runs=4), y),
    ):
        yield type(estimator).__name__, estimator.fit(A, response)


def of_genetics():
    markers = genetics.Genotypes(np.round(A + 1), ["1"] * 6, np.arange(6))
    yield "Genotypes", markers
    yield "mixed fit", genetics.mixed_fit(A, Y, L1, 0.3, relative=True)
    yield "mixed path", genetics.mixed_path(markers, y, L1, **GRID)
    yield "null fit", genetics.null_fit(Y, genetics.kinship(markers))
    yield "stationary path", genetics.absolute_fused_path(A, y, penalties.Fused(1), **GRID)
    yield "marker table", genetics.marker_table(markers, A[0])
    yield "TreeGuided", genetics.TreeGuided()
    yield "GraphGuided", genetics.GraphGuided(fusion=0.3)


def of_the_toolbox():
    yield "Opts", slep.sll_opts(slep.Opts(rFlag=1))
    yield "partialDCT", slep.partialDCT(6, 3, [1, 4, 2])
    yield "functions", [getattr(slep, name) for name in slep.__all__ if name[0].islower()]
    for name, arguments in {
        "LeastR": (A, y, 0.1, OPTS),
        "LogisticR": (A, SIGNS, 0.1, OPTS),
        "nnLeastR": (A, y, 0.1, OPTS),
        "overlapping_LeastR": (A, y, [0.1, 0.1], OPTS | WINDOWS),
        "pathSolutionLogistic": (A, SIGNS, [0.5, 0.1], OPTS | {"fName": "LogisticR"}),
        "accel_grad_mlr": (A, Y, 20),
        "mat_primal": (A, Y, 1),
        "eplb": (y, 40, 1, 0),
        "epp": (y, 40, 1, 2, 0),
        "flsa": (y, np.zeros(39), 0.1, 0.1, 40, 100, 1e-8, 1, 6),
        "pathwise": (A, y, [0.5, 0.1], OPTS, "LeastR"),
        "stabilitySelection": (4, A, y, [0.5, 0.1], OPTS, "LeastR"),
        "bolasso": (A, y, 0.1, OPTS, "LeastR", 4),
    }.items():
        yield name, getattr(slep, name)(*arguments)


if __name__ == "__main__":
    kinds = certified, fitted_estimators, of_genetics, of_the_toolbox
    stored = {name: pickle.dumps(thing) for kind in kinds for name, thing in kind()}
    both = {name: (data, answers(pickle.loads(data))) for name, data in stored.items()}
    with Path(sys.argv[1]).open("xb") as file:
        pickle.dump(both, file)
