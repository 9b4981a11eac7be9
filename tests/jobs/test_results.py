"""Jobs give the library's results, from files and from loaded data, and print nothing."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest
import scipy.io
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import slep
from slep import jobs
from slep.files import read_table, write_csv
from slep.jobs import CrossValidationJob, PathJob, SolverJob, StabilityJob

L1 = slep.penalties.L1()


@pytest.fixture(params=["path", "table", "data", "frame"])
def source(request, data):
    frame = replace(data, A=pandas.DataFrame(data.A), y=data.y.tolist())
    sources = {"path": Path("data.csv"), "table": read_table("data.csv"), "data": data}
    return sources.get(request.param, frame)


def test_cross_validation_is_the_librarys_from_any_source(data, source, capsys):
    result = jobs.run(CrossValidationJob(source, folds=3, n_lambdas=10))
    expected = slep.cross_validate(
        data.A, data.y, L1, cv=3, n_lambdas=10, standardize=True, random_state=0
    )
    assert_allclose(result.value.scores, expected.scores, rtol=1e-6)
    assert list(result.chosen["feature"][:2]) == ["d", "a"]
    assert (result.job.loss, result.job.standardize) == ("squares", True)
    assert "within `tol` of" in result.facts["converged"]
    assert capsys.readouterr() == ("", "")
    assert os.listdir() == ["data.csv"]


def test_a_solver_takes_any_source_and_values_or_their_text(data, source):
    expected = slep.LeastR(data.A, data.y, 0.1, rFlag=1, maxIter=3).x
    for z, opt in (0.1, {"rFlag": 1}), ("0.1", {"rFlag": "true"}):
        result = jobs.run(SolverJob("LeastR", source, z=z, opt=opt, opts={"maxIter": 3}))
        assert_allclose(result.value["x"].ravel(), expected, atol=1e-12)


def test_info_lists_any_source(source):
    assert "y" in jobs.run(jobs.InfoJob(source)).chosen["name"]


def test_loaded_data_keeps_its_labels_and_gives_its_weights_and_tasks(data, rng):
    labels, weights = np.where(data.y > 0, "high", "low"), rng.random(60)
    given = replace(data, y=labels.copy(), weights=weights, extra={"site": np.arange(60) % 2})
    fits = jobs.run(PathJob(given, tasks="site", lambdas=0.01, standardize=False)).value
    assert_array_equal(given.y, labels)
    assert given.response_names == ["y"]
    A, y, w = ([values[::2], values[1::2]] for values in (data.A, labels, weights))
    assert_allclose(fits.coef, slep.path(A, y, L1, [0.01], loss="logistic", sample_weight=w).coef)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"ignore": "a"}, "leave out `response`, `features` and `ignore`"),
        ({}, {"tasks": "site"}, "no 'site' in its extra"),
        ({"y": None}, {}, "`data` has no response"),
        ({"feature_names": ["a"]}, {}, r"shape \(60, 6\) and 1 feature names"),
    ],
)
def test_settings_that_loaded_data_cannot_follow_are_refused(data, change, settings, message):
    with pytest.raises(ValueError, match=message):
        jobs.run(PathJob(replace(data, **change), **settings))


def test_a_weight_of_inf_in_a_table_of_groups_keeps_the_group_out(data):
    weights = ["inf", "inf", "1", "1", "1", "1"]
    write_csv("g.csv", {"feature": list("abcdef"), "group": list("ppqqrr"), "weight": weights})
    for penalty in ("group", "sparse-group", "tree", "overlapping"):
        for groups in ("g.csv", read_table("g.csv")):
            coef = jobs.run(PathJob(data, penalty=penalty, groups=groups, n_lambdas=5)).value.coef
            assert not coef[:, :2].any()
            assert coef[-1, 3] < -2


@pytest.mark.parametrize("kind", [dict, pandas.Series])
@pytest.mark.parametrize("penalty", ["group", "sparse-group", "tree", "overlapping"])
def test_labelled_groups_go_by_the_names_of_the_features(data, kind, penalty):
    labelled = kind(dict(zip("fadbce", "rppqqr", strict=True)))
    by_name, by_place = (
        jobs.run(PathJob(data, penalty=penalty, groups=groups, n_lambdas=5)).value.coef
        for groups in (labelled, list("pqqprr"))
    )
    assert_allclose(by_name, by_place, atol=1e-6)


def test_the_tasks_of_loaded_data_are_matched_by_name(data):
    table = pandas.DataFrame(data.A, columns=data.feature_names)
    straight, turned = (
        jobs.run(PathJob(replace(data, A=[table, other], y=[data.y] * 2), n_lambdas=5)).value.coef
        for other in (table, table.iloc[:, ::-1])
    )
    assert_allclose(turned, straight, atol=1e-6)


def test_loaded_data_is_refused_if_its_indexes_differ_in_order(data):
    A, y = pandas.DataFrame(data.A), pandas.Series(data.y)
    sites = pandas.Series(["north", "south"] * 30)
    data = replace(data, A=A, y=y, extra={"site": sites})
    assert jobs.run(PathJob(data, tasks="site", n_lambdas=2)).value.coef.shape == (2, 6, 2)
    for job in (
        PathJob(replace(data, weights=y.abs()[::-1])),
        PathJob(replace(data, extra={"site": sites[::-1]}), tasks="site"),
        PathJob(replace(data, A=[A, A], y=[y, y[::-1]])),
    ):
        with pytest.raises(ValueError, match="in another order"):
            jobs.run(job)


def test_a_result_is_drawn_and_saved_after_the_run(data):
    result = jobs.run(StabilityJob("data.csv", runs=10, out="first.csv"))
    assert result.files == ("first.csv",)
    ax = Figure().subplots()
    next(iter(result.figures.values()))(ax)
    assert ax.has_data()
    result.save("again.csv", Path("s.mat"), "s.html")
    assert Path("again.csv").read_bytes() == Path("first.csv").read_bytes()
    assert sorted(scipy.io.loadmat("s.mat")["selected"].ravel()) == [1, 4]
    assert "StabilityJob(" in Path("s.html").read_text("utf-8")
    with pytest.raises(ValueError, match=r"`path` is data\.csv, which is an input"):
        result.save("data.csv")
