"""From slep cv --save to slep predict."""

from pathlib import Path

import numpy as np
import pandas
import pytest
import scipy.io
from numpy.testing import assert_allclose
from sklearn import metrics

import slep
from slep.penalties import L1

CV = "--lambdas 0.1 --relative --folds 2 --save m.json"


def written():
    return pandas.read_csv("p.csv", dtype={"id": str})


def score(printed, name):
    return float(printed.split(f"\n  {name} ")[1].split()[0])


@pytest.fixture
def model(ward, command):
    command(f"cv ward.csv {CV}")
    return slep.fit(*ward, L1(), 0.1, relative=True, standardize=True)


@pytest.mark.parametrize("ending", ["csv", "parquet", "tsv.gz"])
def test_columns_are_found_by_name_and_the_ids_come_along(ward, model, command, ending):
    table, y = ward
    new = table.iloc[:, ::-1].rename(columns=str.upper).assign(more="?", y=y.mask(y > y.median()))
    new.insert(3, "id", [f"{i:03}" for i in range(119)] + ["=1+1"])
    if ending == "parquet":
        new.to_parquet("new.parquet")
    else:
        new.to_csv(f"new.{ending}", sep="," if ending == "csv" else "\t", index=False)
    printed = command(f"predict m.json new.{ending} --out p.csv")
    assert_allclose(written()["prediction"], model.predict(table), atol=1e-6)
    assert written()["id"].iloc[[7, -1]].tolist() == ["007", "'=1+1"]
    is_known = y <= y.median()
    expected = metrics.r2_score(y[is_known], model.predict(table)[is_known])
    assert score(printed, "r2") == pytest.approx(expected, rel=1e-3)
    assert "60 samples with a response" in printed


def test_one_row_without_an_id_or_a_response_is_printed(ward, model, command):
    ward[0][:1].to_csv("new.csv", index=False)
    printed = command("predict m.json new.csv")
    assert printed.split()[-4:] == ["row", "prediction", "1", f"{model.predict(ward[0])[0]:.5g}"]
    assert "mse" not in printed


@pytest.mark.parametrize("labels", [["ill", "well"], [0, 1], ["high", "low", "mid"]])
def test_classes_get_their_labels_and_probabilities(ward, command, labels):
    table = ward[0].assign(y=pandas.qcut(ward[1], len(labels), labels))
    table.to_csv("ward.csv", index=False)
    command(f"cv ward.csv {CV}")
    printed = command("predict m.json ward.csv --out p.csv --out p.mat")
    chances = written()[[f"probability {label}" for label in labels]].to_numpy()
    assert_allclose(chances, slep.load("m.json").predict_proba(table))
    assert_allclose(chances, scipy.io.loadmat("p.mat")["probabilities"])
    assert written()["prediction"].tolist() == [labels[k] for k in chances.argmax(axis=1)]
    accuracy = metrics.accuracy_score(table["y"], written()["prediction"])
    assert score(printed, "accuracy") == pytest.approx(accuracy, rel=1e-4)
    assert accuracy > 1.5 / len(labels)


def test_several_responses_get_a_column_each(ward, command):
    table, y = ward
    table.assign(u=y.mask(y > 7), v=-2 * y).to_csv("ward.csv", index=False)
    assert "among the responses" in command(f"cv ward.csv --response u v --on-missing drop {CV}")
    assert "r2" in command("predict m.json ward.csv --out p.csv")
    assert_allclose(written()[["prediction u", "prediction v"]], slep.load("m.json").predict(table))


def test_each_sample_gets_the_model_of_its_task(ward, command, refused):
    table = ward[0].assign(y=ward[1] * np.tile([1, -1], 60), arm=[2, 1] * 60)
    table.loc[:3, "age"] = np.nan
    table.to_csv("ward.csv", index=False)
    command(f"cv ward.csv --tasks arm --on-missing impute {CV}")
    expected = np.column_stack(slep.load("m.json").predict([table[::2], table[1::2]])).ravel()
    for rows in slice(1, None), slice(1, 2):
        table[rows].to_csv("new.csv", index=False)
        command("predict m.json new.csv --out p.csv")
        assert_allclose(written()["prediction"], expected[rows])
    table.assign(arm=3).to_csv("new.csv", index=False)
    assert "row 2, column 10 (arm) holds '3', which is not a task" in refused(
        "predict m.json new.csv"
    )


def test_tasks_may_be_cells(study, command):
    A, y, _ = study
    X, Y = np.empty((2, 2), object)
    X[:], Y[:] = [A[:25], A[25:]], [y[:25], -y[25:]]
    scipy.io.savemat("cells.mat", {"X": X, "Y": Y})
    command(f"cv cells.mat {CV}")
    assert score(command("predict m.json cells.mat --out p.csv"), "r2") > 0.9
    assert_allclose(written()["prediction"], np.concatenate(slep.load("m.json").predict(list(X))))


@pytest.mark.parametrize("fitted", ["data.csv", "bare.csv --response 1", "m.npz", "python"])
@pytest.mark.parametrize("new", ["new.npy", "new.mat"])
def test_a_matrix_without_names_goes_by_position(study, command, refused, fitted, new):
    A, y, _ = study
    np.savez("m.npz", A=A, y=y)
    np.savetxt("bare.csv", np.c_[y, A], delimiter=",")
    fit = slep.fit(A, y, L1(), 0.1, relative=True, standardize=True)
    if fitted == "python":
        fit.save("m.json")
    else:
        command(f"cv {fitted} {CV}")
    np.save("new.npy", A)
    scipy.io.savemat("new.mat", {"X": A})
    np.savetxt("new.csv", A, delimiter=",")
    for source in [new] if fitted == "data.csv" else [new, "new.csv"]:
        command(f"predict m.json {source} --out p.csv")
        assert_allclose(written()["prediction"], fit.predict(A), atol=1e-6)
    np.save("new.npy", A[:, 1:])
    assert "5 features without names, but the model was fitted to 6" in refused(
        "predict m.json new.npy"
    )


def test_numbers_that_name_columns_are_not_taken_for_places(study, command, refused):
    frame = study[2].set_axis([*range(400, 406), "y"], axis=1)
    frame.to_csv("data.csv", index=False)
    command(f"cv data.csv --header 1 {CV}")
    frame.set_axis([*range(500, 506), "y"], axis=1).to_csv("new.csv", index=False)
    assert "no column 400, 403" in refused("predict m.json new.csv --header 1")


def test_a_model_without_names_takes_named_columns_in_their_order(study, command):
    A, y, frame = study
    fit = slep.fit(A, y, L1(), 5)
    fit.save("m.json")
    scipy.io.savemat("new.mat", {"A": A, "names": np.array(frame.columns[:6], object)})
    frame.iloc[:, :6].to_csv("new.csv", index=False)
    for source in "new.mat", "new.csv":
        assert "in the order of the fit" in command(f"predict m.json {source} --out p.csv")
        assert_allclose(written()["prediction"], fit.predict(A))


@pytest.mark.parametrize("on_missing", ["error", "drop", "impute"])
def test_a_gap_is_treated_as_in_the_fit(ward, command, refused, on_missing):
    table, _ = ward
    command(f"cv ward.csv --features age site --on-missing {on_missing} {CV}")
    table.loc[1, "age"], table.loc[2, "site"], table.loc[0, "bmi"] = np.nan, None, np.nan
    table.to_csv("new.csv", index=False)
    if on_missing == "error":
        assert "row 3, column 1 (age) has no value" in refused("predict m.json new.csv")
        return
    printed, fit = command("predict m.json new.csv --out p.csv"), slep.load("m.json")
    if on_missing == "drop":
        assert "2 predictions, for missing values" in printed
        assert np.flatnonzero(written()["prediction"].isna()).tolist() == [1, 2]
        assert_allclose(written()["prediction"].dropna(), fit.predict(table.drop([1, 2])))
    else:
        assert "2 values, in age, site" in printed
        assert_allclose(written()["prediction"], fit.predict(table))
        table.assign(age=np.nan).to_csv("new.csv", index=False)
        assert "warning: age has no value in any sample" in command("predict m.json new.csv")


def test_a_fault_names_its_place_and_writes_nothing(ward, model, refused):
    table, _ = ward
    table.drop(columns="site").to_csv("new.csv", index=False)
    assert "no column site, which the model needs" in refused("predict m.json new.csv --out p.csv")
    table.loc[4, "site"] = "mars"
    table.to_csv("new.csv", index=False)
    assert "row 6, column 2 (site) holds 'mars'" in refused("predict m.json new.csv --out p.csv")
    assert "cannot be loaded as a model" in refused("predict ward.csv m.json")
    assert not Path("p.csv").exists()
    Path("link.csv").symlink_to("m.json")
    for name in "ward.csv", "link.csv":
        assert "which is an input" in refused(f"predict m.json ward.csv --out {name}")


def test_a_response_that_cannot_be_scored_does_not_stop_the_predictions(ward, model, command):
    ward[0].assign(y=["pending", *ward[1][1:]]).to_csv("new.csv", index=False)
    assert "there are no scores, since new.csv, row 2" in command("predict m.json new.csv")


def test_a_model_without_features_predicts_its_intercept(ward, command):
    command("cv ward.csv --lambdas 1e9 --folds 2 --save m.json")
    command("predict m.json ward.csv --out p.csv")
    assert_allclose(written()["prediction"], np.full(120, ward[1].mean()))


def test_the_model_is_written_with_the_other_outputs_or_not_at_all(ward, refused, monkeypatch):
    def full(*_):
        raise OSError("the disk is full")

    monkeypatch.setattr(slep.solve.Fit, "save", full)
    assert "disk is full" in refused(f"cv ward.csv {CV} --out x.csv")
    assert [path.name for path in Path().iterdir()] == ["ward.csv"]
