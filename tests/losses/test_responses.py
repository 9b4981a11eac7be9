"""How the multinomial, Poisson and Cox losses read y and the offset, and what they predict."""

import pickle

import numpy as np
import pandas
import pytest
from convex import N, make_case
from numpy.testing import assert_allclose, assert_array_equal

import slep
from slep.losses import Cox
from slep.penalties import L1, Group


@pytest.fixture
def patients(rng):
    table = pandas.DataFrame(
        {
            "age": rng.normal(60, 10, 120),
            "year": rng.integers(2000, 2010, 120),
            "arm": rng.choice(["a", "b", "c"], 120),
        }
    )
    risk = 0.05 * table["age"] + 0.5 * (table["year"] - 2005) + (table["arm"] == "b")
    times = np.ceil(100 * rng.exponential(np.exp(-risk)))
    centres = rng.choice(["north", "south"], 120)
    return table, pandas.DataFrame({"t": times, "died": rng.random(120) < 0.7, "at": centres})


def test_two_classes_are_the_logistic_model_with_half_on_each_side(rng):
    case = make_case(rng, L1(), "logistic", m=60)
    logistic = case.call(slep.fit, 0.02, tol=1e-11)
    fit = case.call(slep.fit, 0.02, tol=1e-11, loss="multinomial")
    assert_allclose(fit.coef, np.outer(logistic.coef, [-0.5, 0.5]), atol=1e-6)
    assert_allclose(fit.predict_proba(case.A), logistic.predict_proba(case.A), atol=1e-6)
    assert_array_equal(fit.predict(case.A), logistic.predict(case.A))
    assert fit.to_frame().columns.tolist() == [-1, 1]


@pytest.mark.parametrize("penalty", [L1(), Group()], ids=repr)
def test_the_names_and_order_of_classes_do_not_matter(penalty, rng):
    A = rng.standard_normal((150, 8))
    y = (A[:, :4] + rng.standard_normal((150, 4))).argmax(axis=1)
    options = {"loss": "multinomial", "tol": 1e-11, "unpenalized": [7]}
    fit = slep.fit(A, y, penalty, 0.02, **options)
    named = slep.fit(A, np.array(list("dbca"))[y], penalty, 0.02, **options)
    marked = slep.fit(A, y[:, None] == np.arange(4), penalty, 0.02, **options)
    assert_allclose(named.coef[:, [3, 1, 2, 0]], fit.coef, atol=1e-5)
    assert_allclose(marked.coef, fit.coef)
    assert_allclose([fit.intercept.sum(), fit.coef[7].sum()], 0, atol=1e-12)
    assert_array_equal(named.predict(A), np.array(list("dbca"))[fit.predict(A)])


def test_the_expected_counts_add_up_and_need_the_offset(rng):
    case, offset = make_case(rng, L1(), "poisson", m=50), rng.standard_normal(50)
    fits = case.call(slep.path, n_lambdas=5, offset=offset)
    counts = fits.predict(case.A, offset=offset)
    assert_allclose(counts.sum(axis=1), case.y.sum())
    assert_allclose(fits[3].predict(case.A, offset=0), counts[3] / np.exp(offset))
    assert fits[3].predict(case.A[7], offset=offset[7]) == pytest.approx(counts[3, 7])
    with pytest.raises(ValueError, match="fitted with an offset"):
        fits[3].predict(case.A)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_a_raw_table_gets_the_curves_of_its_own_risk_scores(ties, patients):
    table, y = patients
    fits = slep.path(table, y, L1(), [0.01, 0.2], Cox(ties))
    fit, north = pickle.loads(pickle.dumps(fits[0])), y["at"] == "north"
    assert fit.intercept == 0
    assert fit.predict(table).min() > 500  # its exponential nearly overflows
    curves = fit.survival(table, strata=y["at"])
    assert_allclose(curves, fits.survival(table, strata=y["at"])[0])
    assert_array_equal(fit.event_times, np.unique(y["t"][y["died"]]))
    assert (np.diff(curves) <= 0).all()
    assert (fit.survival(table, [0], "north") == 1).all()
    # Breslow's hazards at the samples' own times add up to the deaths. Efron's exceed them.
    hazards = -np.log(np.diag(fit.survival(table[north], y["t"][north], "north")))
    excess = hazards.sum() - y["died"][north].sum()
    assert abs(excess) < 1e-6 if ties == "breslow" else excess > 0
    assert "(intercept)" not in fit.to_frame().index


def test_each_task_has_its_own_baseline(rng):
    case = make_case(rng, L1(), "cox", "tasks", m=40)
    together = case.call(slep.fit, 0.01, tol=1e-11)
    share = len(case.y[1]) / sum(map(len, case.y))
    alone = slep.fit(case.A[1], case.y[1], L1(), 0.01 / share, "cox", tol=1e-11)
    curves = together.survival(case.A, [1, 5], strata=0)[1]
    assert_allclose(curves, alone.survival(case.A[1], [1, 5], 0), atol=1e-5)


def test_survival_data_comes_in_any_usual_form(patients):
    table, y = patients
    times, events = y["t"].to_numpy(), y["died"].to_numpy()
    records = np.rec.fromarrays([events, times], names="status,days")
    expected = slep.fit(table, np.column_stack([times, events]), L1(), 0.05, "cox").coef
    for given in y[["t", "died"]], y[["t", "died"]].convert_dtypes(), records, y.to_numpy()[:, :2]:
        assert_array_equal(slep.fit(table, given, L1(), 0.05, "cox").coef, expected)


@pytest.mark.parametrize("on_missing", ["drop", "impute"])
def test_a_sample_that_lacks_part_of_its_response_or_its_offset_is_dropped(on_missing, patients):
    table, y = patients
    y, offset, weights = y.astype({"died": object}), np.linspace(0, 1, 120), np.arange(120) % 3
    y.loc[0, "t"] = y.loc[1, "died"] = y.loc[2, "at"] = offset[3] = np.nan
    fit = slep.fit(
        table, y, L1(), 0.05, "cox", offset=offset, sample_weight=weights, on_missing=on_missing
    )
    rest = slep.fit(
        table[4:], y[4:], L1(), 0.05, "cox", offset=offset[4:], sample_weight=weights[4:]
    )
    assert_allclose(fit.coef, rest.coef)
    with pytest.raises(ValueError, match="missing labels in the column 't', 'died', 'at'"):
        slep.fit(table, y, L1(), 0.05, "cox")


TIMES, EVENTS = np.arange(1.0, 31), np.arange(30) % 2


@pytest.mark.parametrize(
    ("loss", "y", "offset", "message"),
    [
        ("cox", TIMES, None, "columns time and event"),
        ("cox", np.c_[EVENTS, TIMES], None, "event before the time"),
        ("cox", np.c_[TIMES, EVENTS + 1], None, r"holds 1\.0, 2\.0; it must be 1 or True"),
        ("cox", np.c_[TIMES, np.where(EVENTS, "dead", "alive")].astype(object), None, "'dead'"),
        ("cox", np.c_[TIMES - 1, TIMES, EVENTS], None, "start and a stop"),
        ("cox", np.c_[0 * TIMES, TIMES, EVENTS], None, "start and a stop"),
        ("cox", np.c_[TIMES, EVENTS, TIMES], None, "each stratum of y has one sample"),
        ("cox", np.c_[TIMES - 2, EVENTS], None, "the time -1"),
        ("cox", np.c_[TIMES * np.inf, EVENTS], None, "time in y"),
        ("cox", np.c_[TIMES, 0 * EVENTS], None, "no event"),
        ("poisson", TIMES - 2, None, "holds -1"),
        ("poisson", TIMES * 1e30, None, "counts from 0 to"),
        ("poisson", TIMES, 100 * TIMES, r"np\.log\(exposure\)"),
        ("poisson", TIMES, np.where(EVENTS, 0, -np.inf), "no exposure"),
        ("poisson", TIMES, TIMES[1:], "offset has shape"),
        ("poisson", TIMES, np.c_[TIMES, TIMES], "offset has 2 columns"),
        ("multinomial", TIMES, None, "like a measurement or an ID"),
        ("multinomial", 0 * TIMES, None, "one class only"),
        ("multinomial", np.c_[EVENTS, EVENTS], None, "single 1 in each row"),
        ("multinomial", np.c_[EVENTS, 1 - EVENTS, 0 * EVENTS], None, "column 2 of y marks no"),
        ("multinomial", TIMES % 3, TIMES, "one column for each of the 3 classes"),
        ("logistic", TIMES % 3, None, 'loss="multinomial"'),
    ],
)
def test_a_wrong_response_or_offset_is_named(loss, y, offset, message, rng):
    with pytest.raises(ValueError, match=message):
        slep.fit(rng.standard_normal((30, N)), y, L1(), 0.1, loss, offset=offset)


def test_other_wrong_arguments_are_named(patients, rng):
    table, y = patients
    fit, A = slep.fit(table, y, L1(), 0.1, "cox"), rng.standard_normal((30, 3))
    shuffled = pandas.Series(np.zeros(120))[::-1]
    for call, message in [
        (lambda: Cox("exact"), "ties is 'exact'"),
        (lambda: fit.survival(table), "baseline for each stratum"),
        (lambda: fit.survival(table, strata="east"), "'east'"),
        (lambda: fit.survival(table, strata=["north"] * 3), "3 labels for 120"),
        (lambda: fit.predict(table, offset=shuffled), "order"),
        (lambda: slep.fit(table, y, L1(), 0.1, "cox", offset=shuffled), "order"),
        (lambda: slep.fit(A, TIMES, L1(), 1).survival(A), "not for survival"),
        (lambda: slep.fit([A, A], [TIMES % 3] * 2, L1(), 1, "multinomial"), "list of tasks"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
