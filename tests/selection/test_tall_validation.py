"""Folds of tall least squares share one Gram matrix. Below a tol of 1e-8 no fit uses one."""

import numpy as np
import pytest
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit

import slep
import slep.solve.cross_products
import slep.solve.units
from slep.estimators import SparseRegressorCV
from slep.penalties import L1, Group, Relaxed

M, N = 9000, 48
GRID = {"n_lambdas": 8, "min_ratio": 0.01}


@pytest.fixture
def data(rng):
    A = rng.standard_normal((M, N)) + rng.standard_normal(N)
    return A, A @ rng.standard_normal(N) + 2 * rng.standard_normal(M)


@pytest.fixture
def rows_read(monkeypatch):
    """The rows of each Gram product, and M for each design."""
    counts, gram, design = [], slep.solve.cross_products.gram_matrix, slep.solve.units._design
    monkeypatch.setattr(
        slep.solve.cross_products,
        "gram_matrix",
        lambda *parts: counts.append(np.count_nonzero(parts[-1])) or gram(*parts),
    )
    monkeypatch.setattr(slep.solve.units, "_design", lambda own: counts.append(M) or design(own))
    return counts


def assert_folds_are_proved(A, y, penalty=None, cv=4, **options):
    """Each fold's fits against those of a copy of its rows, solved without a Gram matrix."""
    found = []

    def solver(*problem, **own):
        found.append((own["rows"], slep.path(*problem, **own)))
        return found[-1][1]

    problem = A, y, penalty or L1(), np.geomspace(1, 0.01, 6)
    options |= {"relative": True}
    slep.cross_validate(*problem, cv=cv, solver=solver, n_jobs=1, random_state=0, **options)
    for rows, fits in found:
        rows, own = slice(None) if rows is None else rows, dict(options)
        for name in {"sample_weight", "offset"} & own.keys():
            own[name] = own[name][rows]
        exact = slep.path(A[rows], y[rows], *problem[2:], tol=1e-11, **own)
        assert fits.converged.all()
        assert fits.lambda_max == pytest.approx(exact.lambda_max, rel=1e-8)
        assert (abs(fits.objective - exact.objective) <= fits.gap + 1e-9 * exact.objective).all()
        np.testing.assert_allclose(fits.variances, exact.variances, rtol=1e-8)
        np.testing.assert_array_equal(fits[0].support, exact[0].support)
        given = {"offset": own["offset"]} if "offset" in own else {}
        ours, theirs = (path.predict(A[rows], **given) for path in (fits, exact))
        np.testing.assert_allclose(ours, theirs, atol=2e-3 * y[rows].std())


pytestmark = pytest.mark.filterwarnings("ignore:the least lambda")


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"standardize": True, "ridge": 30},
        {"sample_weight": np.arange(M) % 4 * 1e9, "offset": np.sin(np.arange(M))},
        {"unpenalized": [0, 3]},
        {"nonnegative": True},
    ],
    ids=lambda options: " ".join(options),
)
def test_folds_solve_their_own_problems(options, intercept, data):
    assert_folds_are_proved(*data, intercept=intercept, **options)


@pytest.mark.parametrize(
    "cv",
    [
        ShuffleSplit(3, test_size=0.3, random_state=0),
        TimeSeriesSplit(3),
        [(np.arange(7000).repeat(np.arange(7000) % 3), np.arange(7000, M))] * 2,
    ],
    ids=["overlapping", "growing", "repeated"],
)
def test_folds_need_not_partition_the_rows(cv, data):
    assert_folds_are_proved(*data, cv=cv)


def test_several_responses_and_singles_share_it_too(data):
    A, y = data
    assert_folds_are_proved(A.astype(np.float32), np.c_[y, y + A[:, 0]], Group())


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(
    "fault", ["mean", "far mean", "outlier", "outlying y", "one entry", "tiny y", "huge A"]
)
def test_cancellation_does_not_reach_a_fold(fault, standardize, data):
    A, y = data
    if "mean" in fault:
        A[:, :5] += 1e8 if fault == "far mean" else 1e3
        y += 1e7
    elif fault == "outlier":
        A[0, 2] = 1e9
    elif fault == "outlying y":
        y[0] = 1e9
    elif fault == "one entry":
        A[1:, 2] = 0.1
    elif fault == "tiny y":
        y *= 1e-100
    else:
        A *= 1e120
    assert_folds_are_proved(A, y, standardize=standardize)


def test_a_response_whose_squares_underflow_is_still_fitted(data):
    A, y = data
    tiny, plain = (slep.path(A, y * size, L1(), **GRID) for size in (1e-170, 1))
    np.testing.assert_allclose(tiny.coef * 1e170, plain.coef, atol=1e-4)


@pytest.mark.parametrize("penalty", [L1(), Relaxed(L1())], ids=repr)
def test_the_scores_are_those_without_it_on_any_number_of_workers(penalty, data):
    one, two, exact = (
        slep.cross_validate(*data, penalty, cv=KFold(3), **GRID, **own).scores
        for own in ({"n_jobs": 1}, {"n_jobs": 2}, {"tol": 1e-10})
    )
    np.testing.assert_array_equal(one, two)
    np.testing.assert_allclose(one, exact, rtol=1e-4)


def test_each_row_is_read_twice_in_all_folds_together(data, rows_read):
    SparseRegressorCV(min_ratio=0.01, cv=6).fit(*data)
    assert rows_read == [M] + [M // 6] * 6


def test_a_single_path_reads_each_row_once(data, rows_read):
    slep.path(*data, L1())
    assert rows_read == [M]


def test_lambda_max_is_the_same_with_it_and_without(data):
    fits = slep.path(*data, L1(), [slep.lambda_max(*data, L1())])
    assert not fits.coef.any()
    assert not slep.fit(*data, L1(), fits.lambda_max, tol=1e-10).coef.any()


@pytest.mark.parametrize("weight", [0, 1])
@pytest.mark.parametrize("function", [slep.path, slep.cross_validate])
def test_a_nan_is_found_even_in_a_row_without_weight(function, weight, data):
    data[0][5, 7] = np.nan
    with pytest.raises(ValueError, match=r"NaN|missing"):
        function(*data, L1(), sample_weight=np.where(np.arange(M) == 5, weight, 1))
