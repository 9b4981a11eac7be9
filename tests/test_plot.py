"""The pictures show the numbers that they were given."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.sparse.linalg import aslinearoperator

import slep
from slep.penalties import L1, Group

plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def drawn():
    yield
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


@pytest.fixture
def data(rng):
    table = pd.DataFrame(rng.standard_normal((40, 14)), columns=[r"$\no$", "_b", *"cdefghijklmn"])
    return table, table.iloc[:, :2] @ [3, -2] + rng.standard_normal(40)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_path_shows_every_coefficient_and_names_the_largest(data):
    result = slep.cross_validate(*data, L1(), cv=3, n_lambdas=8)
    ax, coef = slep.plot.path(result.path, standardize=False), result.path.coef
    assert legend(ax)[:2] == [r"\$\no\$", "_b"]
    assert np.array_equal(ax.lines[1].get_xydata()[::-1].T, [result.lambdas, coef[:, 1]])
    assert len(ax.lines) + len(ax.collections[0].get_segments()) == coef.any(axis=0).sum()
    assert ax.xaxis_inverted()


def test_a_path_of_several_responses_shows_row_norms_on_the_given_axes(data):
    A, y = data
    fits, ax = slep.path(A, np.c_[y, -2 * y], Group(), n_lambdas=5), plt.subplots()[1]
    assert slep.plot.path(fits, ax=ax) is ax
    norms = np.linalg.norm(fits.coef[:, 0], axis=1)
    assert ax.lines[0].get_ydata()[::-1] == pytest.approx(norms * A.iloc[:, 0].std(ddof=0))


def test_a_path_looks_the_same_in_any_unit_of_a_feature(data):
    A, y = data
    ours, theirs = (
        slep.plot.path(slep.path(X, y, L1(), n_lambdas=5, standardize=True))
        for X in (A, A * np.logspace(4, -4, 14))
    )
    assert legend(ours) == legend(theirs)
    assert ours.lines[0].get_ydata() == pytest.approx(theirs.lines[0].get_ydata())
    assert ours.get_ylabel() == "coefficient per standard deviation"


def test_each_task_and_a_mixed_model_have_the_deviations_of_their_own_samples(data):
    A, y = data
    tasks = slep.path([A, 10 * A], [y, y], Group(), [5.0], standardize=True)
    mixed = slep.genetics.mixed_path(3 * A, y, L1(), n_lambdas=2, standardize=True)
    spread = A.iloc[:, 0].std(ddof=0)
    wanted = np.hypot(*tasks.coef[0, 0] * [spread, 10 * spread]), mixed.coef[1, 0] * 3 * spread
    found = [slep.plot.path(fits).lines[0].get_ydata()[0] for fits in (tasks, mixed)]
    assert found == pytest.approx(wanted)


def test_a_path_on_an_operator_is_drawn_as_it_is(data):
    fits = slep.path(aslinearoperator(data[0].to_numpy()), data[1], L1(), [5.0])
    ax = slep.plot.path(fits)
    assert (ax.lines[0].get_ydata()[0], ax.get_ylabel()) == (fits.coef[0, 0], "coefficient")


def test_the_path_of_a_cross_validation_marks_both_lambdas(data):
    result = slep.cross_validate(*data, L1(), cv=3, n_lambdas=8, random_state=0)
    ax = slep.plot.path(result)
    marks = [line.get_xdata()[0] for line in ax.lines[-2:]]
    assert marks == [result.best_lambda, result.one_se_lambda]
    assert legend(ax)[1] == "_b"
    assert ax.artists[0].get_texts()[0].get_text() == f"best: {len(result.best.support)} features"


def test_a_toolbox_path_may_reach_zero(data):
    X = slep.pathSolutionLeast(*data, [0, 50, 10], fName="LeastR")
    ax = slep.plot.path(X, [0, 50, 10])
    assert np.array_equal(ax.lines[0].get_ydata(), X[0, [0, 2, 1]])
    assert ax.get_xscale() == "linear"


def test_the_validation_curve_marks_both_lambdas(data):
    result = slep.cross_validate(*data, L1(), cv=3, n_lambdas=8)
    curve, best, one_se = slep.plot.cross_validation(result).lines
    assert np.array_equal(curve.get_ydata()[::-1], result.mean)
    assert (best.get_xdata()[0], one_se.get_xdata()[0]) == (
        result.best_lambda,
        result.one_se_lambda,
    )


def test_the_stability_paths_colour_the_selected_features(data):
    result = slep.stability_selection(*data, L1(), n_runs=10, random_state=0)
    *selected, threshold = slep.plot.stability(result).lines
    assert len(selected) == len(result.selected)
    assert np.array_equal(selected[0].get_ydata()[::-1], result.frequencies[0])
    assert threshold.get_ydata()[0] == 0.6


def test_convergence_is_the_excess_over_the_optimum(data):
    assert list(slep.plot.convergence([5, 3, 2]).lines[0].get_ydata()) == [3, 1]
    run = slep.LeastR(*data, 1.0)
    ax = slep.plot.convergence(run, 1.0, label="P")
    assert np.array_equal(ax.lines[0].get_ydata(), run.funVal - 1)
    assert (ax.get_yscale(), legend(ax)) == ("log", ["P"])


def test_one_tiny_coefficient_among_many_is_still_drawn():
    coef = np.zeros((100_000, 3))
    coef[5, 0], coef[77_777, 2] = 4, -1e-9
    cells = slep.plot.sparsity(coef).images[0].get_array()
    assert list(cells.compressed()) == [4, -1e-9]
    assert cells[2, 77_777 * cells.shape[1] // 100_000] == -1e-9


def test_results_with_no_feature_can_be_drawn(data):
    A, y = data
    assert not slep.plot.path(slep.path(A, y, L1(), [1e9])).lines
    assert not slep.plot.path(slep.path(A, 0 * y, L1())).lines
    assert slep.plot.sparsity(np.zeros(14), names=A.columns).images[0].get_array().mask.all()
    assert (
        len(slep.plot.stability(slep.stability_selection(A, y, L1(), [1e9], n_runs=2)).lines) == 1
    )
    assert not slep.plot.convergence([1.0]).lines[0].get_ydata().size


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("path", [np.ones((3, 2))], "lambdas"),
        ("path", [np.ones((3, 2)), [1, 2, 3]], "lambdas"),
        ("stability", [np.ones(3)], "stability_selection"),
        ("cross_validation", [None], "cross_validate"),
        ("convergence", [[]], "empty"),
        ("sparsity", [np.ones((2, 2, 2))], "shape"),
    ],
)
def test_bad_input_is_named(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(slep.plot, name)(*arguments)


@pytest.mark.parametrize("form", ["{} " + "how much " * 30, "Q " * 40 + "{}" + " per week" * 20])
def test_long_names_stay_distinct_and_leave_the_axes_room(rng, form):
    names, X = [form.format(j) for j in range(8)], rng.standard_normal((8, 3))
    path, cells = slep.plot.path(X, [3, 2, 1], names=names), slep.plot.sparsity(X, names=names)
    for ax in path, cells:
        ax.figure.canvas.draw()
    assert path.get_position().width > 0.45
    assert cells.get_position().height > 0.3
    assert len(set(legend(path))) == len({tick.get_text() for tick in cells.get_xticklabels()}) == 8


def test_the_curve_of_bic_marks_its_choice_as_the_path_does(data):
    curve = slep.select_by_bic(*data, L1(), n_lambdas=10, criterion="bic")
    ax = slep.plot.bic(curve)
    assert np.array_equal(ax.lines[0].get_xydata()[::-1].T, [curve.lambdas, curve.values])
    for own in ax, slep.plot.path(curve):
        assert own.lines[-1].get_xdata()[0] == curve.best_lambda
    assert ax.get_ylabel() == "BIC"


def test_a_map_names_the_classes_and_the_selected_features(data):
    table, y = data
    fit = slep.fit(table, pd.qcut(y, 3, ["lo", "mid", "up"]), L1(), 0.15, "multinomial")
    ax = slep.plot.sparsity(fit, selected=True)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["lo", "mid", "up"]
    assert np.array_equal(ax.images[0].get_array().filled(0), fit.coef[fit.support].T)
    assert 0 < len(ax.get_xticklabels()) == len(fit.support) < 14


@pytest.fixture
def lives(data, rng):
    table, risk = data
    y = pd.DataFrame({"days": rng.exponential(np.exp(-risk / 3)), "died": rng.random(40) < 0.8})
    return table, y.assign(ward=list("ab") * 20)


def test_a_few_samples_have_a_survival_curve_each(lives):
    table, y = lives
    fit, few = slep.fit(table, y.iloc[:, :2], L1(), 0.1, "cox"), table[5:7].set_axis(["_p", "q"])
    ax = slep.plot.survival(fit, few)
    assert (legend(ax), ax.get_xlabel()) == (["_p", "q"], "days")
    assert np.array_equal([line.get_ydata()[1:] for line in ax.lines], fit.survival(few))


def test_many_samples_have_three_survival_curves_per_stratum(lives):
    table, y = lives
    fit = slep.fit(table, y, L1(), 0.1, "cox")
    shown = table[y["ward"] == "b"][:11]
    ax = slep.plot.survival(fit, shown, strata="b")
    chosen = shown.iloc[fit.predict(shown).argsort()[[1, 5, 9]]]
    drawn = [line.get_ydata()[1:] for line in ax.lines if len(line.get_ydata())]
    np.testing.assert_allclose(drawn, fit.survival(chosen, strata="b"))
    assert legend(slep.plot.survival(fit, table, strata=y["ward"]))[3:] == ["ward a", "ward b"]
    with pytest.raises(ValueError, match="strata"):
        slep.plot.survival(fit, table)
    with pytest.raises(ValueError, match='loss="cox"'):
        slep.plot.survival(slep.fit(table, y["days"], L1(), 0.1), table)
