"""Arguments, results, warnings and progress."""

import _thread
import io
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from convex import PENALTIES, N, make_case
from sklearn.linear_model import enet_path

import slep
from slep.penalties import L1, Fused, Group, TraceNorm, Tree
from slep.solve import progress


@pytest.fixture
def case(rng):
    return make_case(rng, L1(), m=40)


def test_the_elastic_net_is_that_of_scikit_learn(case):
    ours = case.call(slep.fit, 40 * 0.1, ridge=40 * 0.3, intercept=False, tol=1e-12)
    theirs = enet_path(case.A, case.y, l1_ratio=0.25, alphas=[0.4], tol=1e-13)[1][:, 0]
    np.testing.assert_allclose(ours.coef, theirs, atol=1e-9)
    assert ((ours.coef == 0) == (theirs == 0)).all()
    assert ours.intercept == 0


def test_the_default_path_falls_from_lambda_max(case):
    fits = case.call(slep.path)
    top = case.call(slep.lambda_max)
    np.testing.assert_allclose(fits.lambdas, np.geomspace(top, top / 100, 100))
    assert fits.lambda_max == top
    assert fits[0].intercept == pytest.approx(case.y.mean())


@pytest.mark.parametrize("layout", ["single", "responses", "tasks"])
def test_a_path_keeps_the_order_given_and_equals_separate_fits(layout, rng):
    case = make_case(rng, PENALTIES["sparse-group"], layout=layout)
    lambdas = [2, 1e4, 0.5, 2, 6]
    fits = case.call(slep.path, lambdas, tol=1e-10)
    assert fits.lambdas.tolist() == [fit.lam for fit in fits] == lambdas
    assert fits.coef.shape == ((5, N) if layout == "single" else (5, N, 3))
    assert (fits.sparse_coef.toarray() == fits.coef.reshape(5, -1)).all()
    for i, lam in enumerate(lambdas):
        alone = case.call(slep.fit, lam, tol=1e-10)
        assert (fits[i].coef == fits.coef[i]).all()
        np.testing.assert_allclose(fits[i].coef, alone.coef, atol=1e-6)
        np.testing.assert_allclose(fits[i].intercept, alone.intercept, atol=1e-6)


def test_a_column_of_responses_gives_a_column_of_coefficients(case):
    fit = slep.fit(case.A, case.y[:, None], L1(), 1)
    assert (fit.coef.shape, fit.intercept.shape) == ((N, 1), (1,))
    assert isinstance(case.call(slep.fit, 1).intercept, float)


def test_a_path_stops_after_the_first_fit_with_too_many_features(case):
    sizes = [len(fit.support) for fit in case.call(slep.path, max_features=5)]
    assert max(sizes[:-1]) <= 5 < sizes[-1]


@pytest.mark.parametrize("labels", [(0, 1), (1, 2), (False, True), ("ill", "well"), (-3.5, 0)])
def test_any_two_labels_serve_and_the_greater_is_positive(labels, rng):
    case = make_case(rng, L1(), "logistic")
    signed = case.call(slep.fit, 0.01)
    fit = slep.fit(case.A, np.array(labels)[(case.y > 0) * 1], L1(), 0.01, "logistic")
    assert (fit.coef == signed.coef).all()
    assert fit.classes.tolist() == list(labels)
    assert ((fit.predict(case.A) == labels[1]) == (fit.decision(case.A) >= 0)).all()


@pytest.mark.parametrize("loss", ["squares", "logistic"])
def test_whole_weights_repeat_rows(loss, rng):
    case = make_case(rng, PENALTIES["tree"], loss, m=40, standardize=True, tol=1e-10)
    weights = rng.integers(3, size=40)
    weighted = case.call(slep.fit, 0.03, sample_weight=weights)
    repeated = case.call(slep.fit, 0.03, rows=np.arange(40).repeat(weights))
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-9)


@pytest.mark.parametrize("name", PENALTIES)
def test_a_start_changes_the_work_and_not_the_answer(name, rng):
    case = make_case(rng, PENALTIES[name], layout="responses", standardize=True, tol=1e-9)
    cold = case.call(slep.fit, 1)
    patchy = rng.standard_normal((N, 3)) * (rng.random((N, 1)) < 0.6)
    warm, wrong = (case.call(slep.fit, 1, start=start) for start in (cold, patchy))
    assert warm.iterations < cold.iterations
    assert wrong.objective == pytest.approx(cold.objective, rel=1e-9)


def test_a_miss_warns_at_the_callers_line_with_the_gap_and_a_remedy(case):
    with pytest.warns(slep.ConvergenceWarning, match=r"duality gap is .* max_iter above 1") as met:
        fit = slep.fit(case.A, case.y, Fused(1), 0.01, max_iter=1)
    assert met[0].filename == __file__
    assert not fit.converged
    assert fit.gap > 1e-6 * fit.objective


def test_a_tolerance_below_rounding_ends_with_a_warning(case):
    with pytest.warns(slep.ConvergenceWarning, match="Rounding"):
        fit = case.call(slep.fit, 1, tol=1e-30)
    assert fit.gap < 1e-10 * fit.objective


def test_inputs_are_not_modified_and_results_pickle(case):
    weights, start = np.ones(40), np.ones(N)
    for array in (case.A, case.y, weights, start):
        array.flags.writeable = False
    fits = case.call(slep.path, [3, 1], sample_weight=weights, start=start, standardize=True)
    assert (pickle.loads(pickle.dumps(fits)).coef == fits.coef).all()


def test_threads_may_share_a_matrix_and_a_penalty(rng):
    case = make_case(rng, PENALTIES["tree"], m=60)
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda _: case.call(slep.path).coef, range(8)))
    assert all((coef == paths[0]).all() for coef in paths)


def endless(rng, **options):
    A = rng.standard_normal((300, 1000))
    return slep.path(A, A[:, :50], Group(), np.linspace(0.1, 0.05, 10**5), **options)


def test_a_path_answers_ctrl_c(rng):
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        endless(rng, relative=True)


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_a_bar_appears_on_a_terminal_only(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", -1)
    for stream, shown in ((Screen(), True), (io.StringIO(), False)):
        monkeypatch.setattr("sys.stderr", stream)
        with progress.reporting(7, None) as report:
            report(3)
        assert ("3/7" in stream.getvalue()) == shown


def test_a_progress_function_hears_of_the_fits_and_may_end_the_path(rng):
    def stop(done):
        raise InterruptedError(done)

    with pytest.raises(InterruptedError) as met:
        endless(rng, relative=True, progress=stop)
    assert met.value.args[0] > 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": [[1, np.nan], [0, 1], [1, 1]]}, "A holds NaN"),
        ({"A": np.ones(3)}, r"A has shape \(3,\)"),
        ({"A": np.ones((3, 0))}, r"A has shape \(3, 0\)"),
        ({"A": np.ones((3, 2), complex)}, "A is complex"),
        ({"A": [np.ones((3, 2))] * 2}, "list of 2 tasks, so y"),
        ({"A": [np.ones((1, 2)), np.ones((1, 3))], "y": [[1], [1]]}, r"A\[1\] has 3 columns"),
        ({"y": [1, 2]}, "y has shape .* 3 rows"),
        ({"y": [1, np.inf, 2]}, "y holds NaN or Inf"),
        ({"y": [1, 2, 3], "loss": "logistic"}, "needs two; for more classes"),
        ({"y": [1, 1, 1], "loss": "logistic"}, "needs two"),
        ({"y": ["a", None, "b"], "loss": "logistic"}, "missing labels"),
        ({"y": [[0, 1], [1, 1], [0, 1]], "loss": "logistic"}, "one class only in task or column 1"),
        ({"penalty": L1}, "penalty is .* instance"),
        ({"penalty": L1([1, 1, 1])}, "weights has 3 entries; it needs 2"),
        ({"penalty": Group([0, 0, 1])}, "groups has 3 labels but there are 2 features"),
        ({"penalty": Tree([[1, 2]])}, "index 2 .* counted from 0"),
        ({"penalty": TraceNorm(), "nonnegative": True}, "nonnegative is not available"),
        ({"lam": -1}, "lam is -1"),
        ({"lam": [1, 2]}, "lam has 2 entries"),
        ({"loss": "hinge"}, "loss is 'hinge'"),
        ({"intercept": "no"}, "intercept is 'no'"),
        ({"tol": 0}, "tol is 0"),
        ({"ridge": -1}, "ridge is -1"),
        ({"sample_weight": [1, -1, 1]}, "sample_weight holds -1"),
        ({"sample_weight": [0, 0, 0]}, "leave no sample"),
        ({"rows": [0, 3]}, "rows holds 3"),
        ({"start": [1, 2, 3]}, "start has shape"),
        ({"max_iter": 0}, "max_iter is 0"),
    ],
)
def test_bad_input_is_refused_by_name(changes, message):
    given = {"A": [[1, 2], [0, 1], [1, 1]], "y": [1, 0, 1], "penalty": L1(), "lam": 0.1}
    with pytest.raises(ValueError, match=message):
        slep.fit(**given | changes)


@pytest.mark.filterwarnings("ignore::slep.ConvergenceWarning")
def test_lambda_max_does_not_depend_on_max_iter(rng):
    case = make_case(rng, L1(np.arange(N) > 4), "logistic", m=60, ridge=0.01)
    assert case.call(slep.path, max_iter=1).lambda_max == case.call(slep.lambda_max)
