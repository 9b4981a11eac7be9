"""The jobs of one fit, of SLEP's routines and of random data agree with the library."""

import numpy as np
import pytest

import slep
from slep import jobs
from slep.datasets import planted
from slep.files import Data

LASSO = slep.penalties.L1()


@pytest.mark.parametrize("given", [{"ratio": 0.3}, {"lam": 20}], ids=str)
def test_one_fit_is_the_librarys(data, given):
    lam = given.get("lam") or 0.3 * slep.lambda_max(data.A, data.y, LASSO)
    found = jobs.run(jobs.FitJob(data, standardize=False, **given))
    assert found.model.coef == pytest.approx(slep.fit(data.A, data.y, LASSO, lam).coef)


def test_leaving_one_out_holds_out_each_sample_or_subject(data):
    settings = {"leave_one_out": True, "lambdas": [5, 1, 50], "standardize": False}
    found = jobs.run(jobs.CrossValidationJob(data, **settings)).value
    fit = slep.fit(data.A[1:], data.y[1:], LASSO, 5)
    assert found.scores.shape == (60, 3)
    assert found.scores[0, 0] == pytest.approx((fit.predict(data.A[:1])[0] - data.y[0]) ** 2)
    data.extra["person"] = np.arange(60) // 3
    found = jobs.run(jobs.CrossValidationJob(data, subjects="person", **settings)).value
    assert [test.tolist() for _, test in found.folds] == np.arange(60).reshape(20, 3).tolist()


def test_a_solver_is_cross_validated_by_kfoldcv_and_refitted_at_the_best_pair(data):
    z, second, opt = [0.5, 0.01, 0.1], [0.2, 0.001], {"rFlag": 1, "ind": [[1, 4], [3, 6], [1, 1]]}
    job = jobs.SolverValidationJob("sgLeastR", data, z=z, second=second, opt=opt, folds=4, seed=2)
    found = jobs.run(job)
    rmse = slep.kFoldCV(4, data.A, data.y, z, second, opt, "sgLeastR", random_state=2)
    assert found.value.tolist() == rmse.tolist()
    assert found.held_out == ("rmse", rmse.min())
    i, j = np.unravel_index(rmse.argmin(), rmse.shape)
    x = slep.pathwise(data.A, data.y, [z[i], second[j]], opt, "sgLeastR").X
    assert found.variables()["x"] == pytest.approx(x, abs=1e-4)


def test_a_best_score_at_the_end_of_the_grid_is_a_warning(data):
    job = jobs.SolverValidationJob("LeastR", data, z=[0.9, 0.5], opt={"rFlag": 1})
    assert "a better one may lie beyond" in jobs.run(job).warnings[0]


def test_the_other_routines_are_the_toolboxs(data):
    A, y, z, opt = data.A, data.y, [0.5, 0.05], {"rFlag": 1}
    found = jobs.run(jobs.SolverPathJob("LeastR", data, z=z, opt=opt))
    assert found.value.X.tolist() == slep.pathwise(A, y, z, opt, "LeastR").X.tolist()
    found = jobs.run(jobs.SolverStabilityJob("LeastR", data, z=z, opt=opt, runs=10))
    expected = slep.stabilitySelection(10, A, y, z, opt, "LeastR", random_state=0)
    assert found.value.scores.tolist() == expected.xProbabilities.tolist()
    found = jobs.run(jobs.BolassoJob("LeastR", data, z=0.05, opt=opt, runs=10))
    expected = slep.bolasso(A, y, 0.05, opt, "LeastR", 10, random_state=0)
    assert found.value.x.tolist() == expected.x.tolist()


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (jobs.SolverPathJob("tesla", "data.csv"), r"called as \(A, y, z, opts\)"),
        (jobs.SolverPathJob("LeastC", "data.csv"), "LeastC needs z"),
        (jobs.SolverPathJob("LeastR", "data.csv", opt={"rFlag": 0}), "LeastR needs z"),
        (jobs.SolverPathJob("LeastR", "data.csv", opt={"rflag": 1}), "no option 'rflag'"),
        (jobs.SolverPathJob("sgLeastR", "data.csv", z=[1, 2, 3]), "pairs of weights"),
        (jobs.SimulationJob(features=5), "only 5 features"),
        (jobs.SimulationJob(samples=10**7, features=10**7), "memory"),
    ],
)
def test_what_cannot_be_done_is_refused(data, job, message):
    with pytest.raises((ValueError, MemoryError), match=message):
        jobs.run(job)


def test_a_solvers_model_predicts_in_the_units_of_the_data(data):
    A, labels = data.A * np.arange(1, 7) + 10, np.where(data.y > 0, "yes", "no")
    raw = Data(A, labels, data.feature_names, ["y"])
    found = jobs.run(jobs.SolverJob("LogisticR", raw, z=0.01, opt={"nFlag": 1}, save="m.json"))
    normalised = (A - A.mean(axis=0)) / np.sqrt((A**2).mean(axis=0))
    odds = (normalised @ found.value["x"] + found.value["c"]).ravel()
    assert slep.load("m.json").decision(A) == pytest.approx(odds)
    predicted = jobs.run(jobs.PredictJob("m.json", raw)).value
    assert predicted.tolist() == np.where(odds > 0, "yes", "no").tolist()


def test_a_planted_truth_has_its_structure():
    sparse, group, fused = (planted(truth, noise=0) for truth in ("sparse", "group", "fused"))
    for A, y, coef, _ in (sparse, group, fused):
        assert np.count_nonzero(coef) == 10
        assert y == pytest.approx(A @ coef)
    assert len(set(sparse.groups[sparse.coef != 0])) > 2
    assert len(set(group.groups[group.coef != 0])) == 2
    assert (len(set(group.coef)), len(set(fused.coef))) == (11, 3)
    assert set(planted(classes=True).y) == {-1, 1}
