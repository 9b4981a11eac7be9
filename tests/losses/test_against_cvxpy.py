"""The multinomial, Poisson and Cox losses and the offset, against CVXPY."""

import numpy as np
import pytest
import scipy.sparse
from convex import LABELS, PENALTIES, N, assert_certified, make_case
from scipy.sparse.linalg import aslinearoperator

import slep
from slep.losses import Cox, Huber
from slep.penalties import L1, Group

LAYOUTS = [
    ("multinomial", "single"),
    ("poisson", "single"),
    ("poisson", "responses"),
    ("poisson", "tasks"),
    ("cox", "single"),
    ("cox", "tasks"),
    (Cox("breslow"), "single"),
]
every_layout = pytest.mark.parametrize(("loss", "layout"), LAYOUTS, ids=str)
every_loss = pytest.mark.parametrize("loss", ["multinomial", "poisson", "cox"])
SOME_FREE = L1(np.arange(N) > 1)


def per_sample(case, draw):
    return [draw(len(y)) for y in case.y] if isinstance(case.y, list) else draw(len(case.y))


@every_layout
@pytest.mark.parametrize("name", PENALTIES)
def test_every_penalty_reaches_the_optimum_and_the_gap_bounds_the_error(name, loss, layout, rng):
    assert_certified(make_case(rng, PENALTIES[name], loss, layout))


@every_layout
@pytest.mark.parametrize("penalty", [L1(), SOME_FREE, Group(LABELS)], ids=["l1", "free", "group"])
@pytest.mark.parametrize(
    "options",
    [
        {"ridge": 0.05},
        {"nonnegative": True},
        {"standardize": True},
        {"storage": scipy.sparse.csc_array},
    ],
    ids=lambda options: next(iter(options)),
)
def test_so_it_is_with_options_and_weights(options, penalty, loss, layout, rng):
    case = make_case(rng, penalty, loss, layout, m=30, **options)
    case.options["sample_weight"] = per_sample(case, lambda m: rng.integers(0, 5, m) / 2)
    assert_certified(case)


@pytest.mark.parametrize(
    ("loss", "layout"),
    [*LAYOUTS, *((loss, "responses") for loss in ("squares", "logistic", Huber(0.5)))],
    ids=str,
)
@pytest.mark.parametrize("penalty", [L1(), SOME_FREE], ids=["l1", "free"])
@pytest.mark.parametrize("intercept", [True, False])
def test_an_offset_is_added_to_the_predictors(intercept, penalty, loss, layout, rng):
    case = make_case(rng, penalty, loss, layout, m=30, intercept=intercept)
    columns = (3,) if loss == "multinomial" or (layout == "responses" and intercept) else ()
    case.options["offset"] = per_sample(case, lambda m: rng.normal(0.5, 1, (m, *columns)))
    assert_certified(case)


@every_loss
def test_without_a_penalty_the_fit_is_the_maximum_likelihood(loss, rng):
    case = make_case(rng, L1(), loss, m=60)
    case.A = case.A[:, 6:12]
    assert_certified(case, lam=0)


@every_loss
def test_an_operator_gives_the_same_path(loss, rng):
    case = make_case(rng, L1(), loss, m=40)
    dense = case.call(slep.path, n_lambdas=8, min_ratio=0.05)
    case.A = aslinearoperator(case.A)
    assert case.call(slep.path, dense.lambdas).objective == pytest.approx(dense.objective, rel=2e-6)


@every_loss
@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csr_array])
def test_repeated_rows_count_as_copies(storage, loss, rng):
    case, rows = make_case(rng, L1(), loss, m=40), rng.integers(0, 40, 60)
    offset = rng.standard_normal((40, 3) if loss == "multinomial" else 40)
    copies = slep.fit(case.A[rows], case.y[rows], L1(), 0.03, loss, tol=1e-10, offset=offset[rows])
    fit = slep.fit(storage(case.A), case.y, L1(), 0.03, loss, tol=1e-10, rows=rows, offset=offset)
    assert fit.objective == pytest.approx(copies.objective, rel=1e-9)


@every_loss
def test_lambda_max_is_where_the_first_feature_enters(loss, rng):
    case = make_case(rng, L1(), loss)
    fits = case.call(slep.path, [1, 0.999], relative=True, tol=1e-10)
    assert [len(fit.support) for fit in fits] == [0, 1]
