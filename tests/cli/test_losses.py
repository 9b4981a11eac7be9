"""Survival, counts, several classes and offsets, from a file to predictions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose

import slep
from slep.penalties import L1

FEATURES = ["a", "b", "c"]
COX = "--response time status --loss cox"
ONE_FIT = "--lambdas 0.02 --tol 1e-10"


@pytest.fixture
def trial(tmp_path, monkeypatch, rng):
    """The features, with a column for each role. All responses follow a."""
    monkeypatch.chdir(tmp_path)
    table = pandas.DataFrame(rng.standard_normal((90, 3)), columns=FEATURES)
    years = rng.uniform(0.5, 5, 90)
    return table.assign(
        time=np.ceil(20 * rng.exponential(np.exp(-table["a"]))),
        status=rng.binomial(1, 0.7, 90),
        site=rng.choice(["east", "west"], 90),
        years=years,
        known=np.log(years),
        visits=rng.poisson(years * np.exp(table["a"])),
        kind=pandas.cut(table["a"] + rng.normal(0, 0.5, 90), 3, labels=["low", "mid", "top"]),
    )


def write(table, *columns, name="t.csv"):
    table[[*FEATURES, *columns]].to_csv(name, index=False)


def fitted(table, y, loss, **more):
    return slep.fit(table[FEATURES], y, L1(), 0.02, loss, tol=1e-10, standardize=True, **more)


def fact(printed, name):
    return printed.split(f"\n  {name}  ")[1].splitlines()[0].strip()


@pytest.mark.parametrize(
    ("censored", "event", "flags"),
    [
        (0, 1, ""),
        (1, 2, ""),
        (False, True, ""),
        (False, True, "--event true"),
        ("no", "Yes", ""),
        ("alive", "dead", ""),
        ("0:LIVING", "1:DECEASED", ""),
        (2, 1, "--event 1"),
        (1, 0, "--event 0"),
        ("well", "ill", "--event ILL"),
    ],
)
def test_each_coding_of_the_status_gives_the_same_model_and_scores(
    trial, command, censored, event, flags
):
    write(trial.assign(status=trial["status"].map({0: censored, 1: event})), "time", "status")
    printed = command(f"cv t.csv {COX} {ONE_FIT} {flags} --save m.json --out x.csv")
    y, x = trial[["time", "status"]], pandas.read_csv("x.csv", index_col=0)
    fit = fitted(trial, y, "cox")
    assert_allclose(x["coefficient"][FEATURES], fit.coef, atol=1e-5)
    assert_allclose(x["hazard ratio"], np.exp(fit.coef), rtol=1e-4)
    assert fact(printed, "events").startswith(f"{trial['status'].sum()}, where status is")
    assert "intercept" not in printed
    assert ("as in R" in printed) == (event == 2)
    expected = slep.selection.evaluate(fit, trial, y)["concordance"]
    assert float(fact(command("predict m.json t.csv"), "concordance")) == pytest.approx(
        expected, 1e-4
    )


def test_several_statuses_may_be_events(trial, command, refused):
    write(trial.assign(status=trial["status"] * (1 + trial.index % 2)), "time", "status")
    assert "holds 0, 1, 2; which of them" in refused(f"path t.csv {COX}")
    assert "--event is 3, but status holds 0, 1, 2" in refused(f"path t.csv {COX} --event 3")
    command(f"cv t.csv {COX} {ONE_FIT} --event 1 2 --save m.json")
    assert fact(command("predict m.json t.csv"), "events").startswith(f"{trial['status'].sum()},")


@pytest.mark.parametrize("name", ["censored", "CNSR", "is_alive"])
def test_a_status_whose_name_suggests_the_opposite_gets_a_question(trial, refused, name):
    write(trial.assign(**{name: 1 - trial["status"]}), "time", name)
    assert "--event" in refused(f"path t.csv --response time {name} --loss cox")


@pytest.mark.parametrize("order", ["time status", "status time", "time word"])
def test_a_time_and_a_status_are_not_fitted_as_quantities_unasked(trial, refused, order):
    write(trial.assign(word=trial["status"].map({0: "alive", 1: "dead"})), *order.split())
    assert "give --loss cox for survival" in refused(f"path t.csv --response {order}")


def test_two_quantities_need_no_loss_and_a_time_and_a_status_can_have_any(trial, command):
    write(trial, "time", "years", "status")
    assert "squares loss" in command("path t.csv --response time years")
    assert "squares loss" in command("path t.csv --response time status --loss squares")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--response time --loss cox", "needs two columns"),
        ("--response years time status --loss cox", "a start and a stop"),
        ("--response status time --loss cox", "put the time first"),
        ("--response time years --loss cox", "so it cannot be a status"),
        ("--response site status --loss cox", "but a time must be a number"),
        ("--response time site --loss squares", "(site) holds"),
        ("--response site kind", "each must be numeric"),
        (f"{COX} --ties exact", "--ties: invalid choice"),
        ("--response time --strata site", "--strata has no effect without --loss"),
        (f"{COX} --exposure years", "--exposure has no effect on --loss cox"),
        ("--response visits --loss poisson --exposure known", "fit with --offset"),
        ("--response visits --loss poisson --exposure status", "whose count is above 0"),
        ("--response visits --loss poisson --exposure years --offset known", "give one"),
        ("--response visits --loss poisson --offset site", "(site) holds"),
        ("--response visits --loss poisson --offset big", "for an exposure give --exposure"),
        ("--response kind --penalty progression", "needs several names in --response"),
        ("--response kind --tasks site", "takes no tasks"),
    ],
)
def test_a_wrong_role_is_refused_by_name(trial, refused, flags, said):
    trial.assign(big=1000 * trial["years"]).to_csv("t.csv", index=False)
    assert said in refused(f"path t.csv {flags}")


@pytest.mark.parametrize("name", ["t.csv", "t.mat"])
def test_survival_is_predicted_with_the_strata_and_offset_of_each_sample(trial, command, name):
    roles = ["time", "status", "site", "known"]
    write(trial, *roles)
    variables = {role: trial[role].to_numpy() for role in roles}
    scipy.io.savemat("t.mat", {"A": trial[FEATURES].to_numpy(), **variables})
    flags = "--strata site --offset known --ties breslow --save m.json --report r.html"
    command(f"cv {name} {COX} {ONE_FIT} {flags}")
    trial.iloc[:, ::-1].rename(columns=str.upper).to_csv("t.csv", index=False)
    printed = command(f"predict m.json {name} --times 5 20.5 --out p.csv --out p.mat")
    y, offset, p = trial[roles[:3]], trial["known"], pandas.read_csv("p.csv")
    fit = fitted(trial, y, slep.losses.Cox("breslow"), offset=offset)
    expected = fit.survival(trial, [5, 20.5], trial["site"], offset)
    assert_allclose(p[["survival at 5", "survival at 20.5"]], expected, atol=1e-5)
    assert_allclose(scipy.io.loadmat("p.mat")["survival"], expected, atol=1e-5)
    assert_allclose(p["risk score"], fit.predict(trial, offset), atol=1e-4)
    for score, value in slep.selection.evaluate(fit, trial, y, offset=offset).items():
        assert float(fact(printed, score)) == pytest.approx(value, 1e-3)
    assert "a low, a middle and a high risk" in Path("r.html").read_text("utf-8")


def test_strata_are_needed_only_for_survival_and_scores(trial, command, refused):
    write(trial, "time", "status", "site")
    command(f"cv t.csv {COX} {ONE_FIT} --strata 6 --save m.json")
    write(trial, "time", "status")
    assert "no scores, since t.csv has no column site" in command("predict m.json t.csv")
    assert "has no column site" in refused("predict m.json t.csv --times 5")
    write(trial.assign(site="north"), "site")
    assert "row 2, column 4 (site) holds 'north'" in refused("predict m.json t.csv --times 5")
    assert "--times holds -1" in refused("predict m.json t.csv --times -1")


@pytest.mark.parametrize("name", ["t.csv", "t.mat"])
def test_the_report_draws_survival_for_categoricals_and_sparse_features(trial, command, name):
    write(trial, "time", "status", "kind")
    A = scipy.sparse.coo_array(trial[FEATURES].to_numpy())
    scipy.io.savemat("t.mat", {"A": A, "time": trial["time"], "status": trial["status"]})
    command(f"cv {name} {COX} {ONE_FIT} --report r.html")
    assert Path("r.html").read_text("utf-8").count("<figure>") == 3


def test_a_model_from_python_needs_the_names_of_its_strata_and_offset(trial, command, refused):
    write(trial, "time", "status", "site", "known")
    fit = fitted(trial, trial[["time", "status", "site"]].to_numpy(), "cox", offset=trial["known"])
    fit.save("m.json")
    assert "with_names(offset_column" in refused("predict m.json t.csv")
    (fit := fit.with_names(offset_column="known")).save("m.json")
    assert "with_names(responses" in refused("predict m.json t.csv --response time status")
    fit.with_names(responses=["time", "status", "site"]).save("m.json")
    assert "concordance" in command("predict m.json t.csv --times 3")


def test_loaded_data_has_its_strata_and_offset_in_extra(trial):
    y = trial[["time", "status"]].assign(status=trial["status"].map({0: "no", 1: "yes"}))
    data = slep.files.Data(trial[FEATURES], y, FEATURES, list(y), extra=dict(trial))
    roles = {"loss": "cox", "strata": "site", "offset": "known"}
    model = slep.jobs.run(
        slep.jobs.CrossValidationJob(data, lambdas=0.02, tol=1e-10, **roles)
    ).model
    expected = fitted(trial, trial[["time", "status", "site"]], "cox", offset=trial["known"])
    predicted = slep.jobs.run(slep.jobs.PredictJob(model, data, times=5)).chosen["survival at 5"]
    assert_allclose(
        predicted, expected.survival(trial, [5], trial["site"], trial["known"])[:, 0], atol=1e-5
    )


def test_each_task_has_its_own_survival(trial, command):
    write(trial, "time", "status", "site")
    command(f"cv t.csv {COX} {ONE_FIT} --tasks site --save m.json --report r.html")
    printed = command("predict m.json t.csv --times 9 --out p.csv")
    fit, p = slep.load("m.json"), pandas.read_csv("p.csv")["survival at 9"]
    parts = [trial[trial["site"] == site] for site in fit.task_labels]
    for part, expected in zip(parts, fit.survival(parts, [9]), strict=True):
        assert_allclose(p[part.index], expected[:, 0])
    assert float(fact(printed, "concordance")) > 0.65


def test_a_sample_without_a_time_status_stratum_or_offset_is_dropped(trial, command, refused):
    roles = ["time", "status", "site", "known"]
    holed = trial.assign(status=trial["status"].map({0: "alive", 1: "dead"}))
    for i, role in enumerate([*roles, "a"]):
        holed.loc[i, role] = np.nan
    write(holed, *roles)
    line = f"cv t.csv {COX} {ONE_FIT} --strata site --offset known --save m.json"
    assert "--on-missing" in refused(line)
    printed, rest = command(f"{line} --on-missing drop --report r.html"), trial[5:]
    assert "5 samples, which leaves 85" in printed
    assert fact(printed, "events").startswith(f"{rest['status'].sum()},")
    expected = fitted(rest, rest[roles[:3]], "cox", offset=rest["known"])
    assert_allclose(slep.load("m.json").coef, expected.coef, atol=1e-5)
    assert "85 samples with a response" in command("predict m.json t.csv --times 9 --out p.csv")
    p = pandas.read_csv("p.csv")
    assert np.flatnonzero(p["risk score"].isna()).tolist() == [3, 4]
    assert np.flatnonzero(p["survival at 9"].isna()).tolist() == [2, 3, 4]


@pytest.mark.parametrize(("flag", "column"), [("exposure", "years"), ("offset", "known")])
def test_expected_counts_use_the_saved_exposure_or_offset(trial, command, refused, flag, column):
    write(trial, "visits", column)
    line = f"cv t.csv --response visits --loss poisson --{flag} {column} {ONE_FIT}"
    command(f"{line} --save m.json --out x.csv")
    command("predict m.json t.csv --out p.csv")
    fit = fitted(trial, trial["visits"], "poisson", offset=trial["known"])
    assert_allclose(
        pandas.read_csv("p.csv")["prediction"], fit.predict(trial, trial["known"]), 1e-4
    )
    assert_allclose(pandas.read_csv("x.csv")["rate ratio"][1:], np.exp(fit.coef), 1e-4)
    assert "--times is for a model of the cox loss" in refused("predict m.json t.csv --times 1")
    write(trial)
    assert f"no column {column}, which the model needs as its {flag}" in refused(
        "predict m.json t.csv"
    )


def test_samples_with_no_exposure_and_no_count_are_left_out(trial, command):
    trial.loc[:4, ["years", "visits"]] = 0
    write(trial, "visits", "years")
    line = f"cv t.csv --response visits --loss poisson --exposure years {ONE_FIT} --save m.json"
    assert "5 samples, left out since years is 0" in command(line)
    expected = fitted(trial[5:], trial["visits"][5:], "poisson", offset=trial["known"][5:])
    assert_allclose(slep.load("m.json").coef, expected.coef, atol=1e-5)
    assert "85 samples with a response" in command("predict m.json t.csv --out p.csv")
    assert not pandas.read_csv("p.csv")["prediction"][:5].any()


@pytest.mark.parametrize(
    ("response", "loss", "offset"),
    [
        ("time", "squares", "known"),
        ("time", "huber", "known"),
        ("status", "logistic", "known"),
        ("kind", "multinomial", "time:years"),
    ],
)
def test_every_loss_takes_an_offset(trial, command, response, loss, offset):
    columns = ["time", "status", "years"] if ":" in offset else [offset]
    trial["time"] /= 100
    write(trial, response, *columns)
    command(
        f"cv t.csv --response {response} --loss {loss} --offset {offset} {ONE_FIT} --save m.json"
    )
    command("predict m.json t.csv --out p.csv")
    fit = fitted(trial, trial[response], loss, offset=trial[columns])
    predict = fit.predict_proba if fit.loss.has_classes else fit.predict
    expected = predict(trial, trial[columns]).reshape(90, -1)
    assert_allclose(pandas.read_csv("p.csv").iloc[:, -expected.shape[1] :], expected, atol=1e-4)


def test_three_classes_are_multinomial_unless_logistic_is_named(trial, command):
    write(trial, "kind")
    assert "multinomial loss" in command(
        f"cv t.csv --response kind {ONE_FIT} --save m.json --out x.csv"
    )
    printed, fit = (
        command("predict m.json t.csv --out p.csv"),
        fitted(trial, trial["kind"], "multinomial"),
    )
    x, p = pandas.read_csv("x.csv", index_col=0), pandas.read_csv("p.csv", index_col=0)
    assert list(x) == ["coefficient low", "coefficient mid", "coefficient top"]
    assert_allclose(p.iloc[:, 1:], fit.predict_proba(trial), atol=1e-4)
    assert float(fact(printed, "accuracy")) == pytest.approx(
        np.mean(fit.predict(trial) == trial["kind"]), 1e-4
    )
    assert "each against the rest" in command("path t.csv --response kind --loss logistic")


@pytest.mark.parametrize("count", [2, 3])
def test_whole_numbers_stay_whole_as_classes(trial, command, count):
    write(trial.assign(y=np.where(trial.index == 0, np.nan, trial.index % count)), "y")
    command(f"cv t.csv --loss multinomial --on-missing drop {ONE_FIT} --save m.json")
    assert "89 samples with a response" in command("predict m.json t.csv --out p.csv")
    assert list(pandas.read_csv("p.csv"))[2:] == [f"probability {c}" for c in range(count)]


def test_a_few_whole_numbers_get_the_offer_of_three_losses(trial, refused):
    write(trial.assign(y=trial.index % 4), "y")
    said = refused("path t.csv")
    assert all(f"--loss {loss} if" in said for loss in ("multinomial", "poisson", "squares"))


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        (["time", "status", "site"], f"{COX} --strata site"),
        (["visits", "years"], "--response visits --loss poisson --exposure years"),
        (["kind"], "--response kind"),
    ],
)
def test_paths_and_stability_find_the_feature_under_each_loss(trial, command, columns, flags):
    write(trial, *columns)
    command(f"stability t.csv {flags} --runs 20 --out s.csv")
    printed = command(f"path t.csv {flags} --n-lambdas 10 --out p.csv --out p.mat --plot p.svg")
    assert pandas.read_csv("s.csv")["feature"][0] == "a"
    assert printed.split("enters at lambda")[1].splitlines()[1].split()[0] == "a"
    assert ("(intercept)" in Path("p.csv").read_text()) == ("cox" not in flags)


def test_a_matrix_or_cell_array_may_hold_the_times_and_events(trial, command):
    A, y = trial[FEATURES].to_numpy(), trial[["time", "status"]].to_numpy()
    scipy.io.savemat("t.mat", {"A": A, "y": y + np.array([0, 1])})
    command(f"cv t.mat --loss cox {ONE_FIT} --save m.json")
    assert_allclose(slep.load("m.json").coef, fitted(trial, y, "cox").coef, atol=1e-5)
    assert "concordance" in command("predict m.json t.mat")
    cells = {"A": [A[:40], A[40:]], "y": [y[:40], y[40:]]}
    scipy.io.savemat("c.mat", {name: np.fromiter(parts, object) for name, parts in cells.items()})
    printed = command(f"cv c.mat --loss cox {ONE_FIT} --save m.json --report r.html")
    assert fact(printed, "events").startswith(f"{trial['status'].sum()};")
    printed = command("predict m.json c.mat --times 9")
    assert "survival at 9" in printed
    assert "concordance" in printed


def test_a_loss_that_extends_cox_takes_its_settings(trial, command, monkeypatch):
    monkeypatch.setitem(slep.losses.base._by_name, "own", None)  # so that it is taken out again

    @dataclass(frozen=True)
    class Own(slep.losses.Cox):
        name = "own"

    write(trial, "time", "status", "site")
    printed = command("fit t.csv --response time status --loss own --event 1 --strata site")
    assert "hazard ratio" in printed
