"""The certified solver against CVXPY."""

import numpy as np
import pytest
import scipy.sparse
from convex import BLOCKS, NESTED, PENALTIES, TIGHT, WINDOWS, N, assert_certified, make_case

import slep
from slep import penalties

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

LOSSES = ["squares", "logistic"]
LAYOUTS = ["single", "responses", "tasks"]
STORAGES = [np.ascontiguousarray, np.asfortranarray, scipy.sparse.csc_array, scipy.sparse.csr_array]
WITH_FREE_FEATURES = {
    "l1": penalties.L1(np.arange(N) % 8),
    "group": penalties.Group(BLOCKS, [0, 1, 2, 1, 1, 3]),
    "tree": penalties.Tree([range(3), *(g[g > 2] for g in NESTED)], [0] + [1] * len(NESTED)),
    "overlapping": penalties.Overlapping(WINDOWS, [0] + [6**0.5] * 6),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", PENALTIES)
def test_every_pairing_reaches_the_optimum_from_every_storage(name, loss, layout):
    cases = [
        make_case(np.random.default_rng(1), PENALTIES[name], loss, layout, s) for s in STORAGES
    ]
    first = assert_certified(cases[0])
    for case in cases[1:]:
        fit = case.call(slep.fit, first.lam, tol=TIGHT)
        assert fit.objective == pytest.approx(first.objective, rel=TIGHT)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", PENALTIES)
def test_coefficients_vanish_at_lambda_max_and_not_below(name, loss, layout, rng):
    case = make_case(rng, PENALTIES[name], loss, layout)
    top = case.call(slep.lambda_max)
    assert not case.call(slep.fit, top).coef.any()
    assert case.call(slep.fit, top * (1 - 1e-6)).coef.any()


@pytest.mark.parametrize("layout", ["single", "tasks"])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", WITH_FREE_FEATURES)
@pytest.mark.parametrize("options", [{}, {"nonnegative": True}, {"ridge": 0.01}], ids=str)
def test_unpenalised_features_keep_the_gap_true(name, loss, layout, options, rng):
    case = make_case(rng, WITH_FREE_FEATURES[name], loss, layout, m=70, **options)
    assert_certified(case)
    at_top, below = case.call(slep.path, [1, 0.9999], relative=True)
    assert case.penalty.value(at_top.coef) == 0 < case.penalty.value(below.coef)
    assert at_top.coef.any()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("seed", range(2))
def test_options_combine(name, loss, seed):
    rng = np.random.default_rng([seed, len(loss), *name.encode()])
    layout, storage = LAYOUTS[rng.integers(3)], STORAGES[rng.integers(4)]
    case = make_case(rng, PENALTIES[name], loss, layout, storage, m=30)
    weights = [rng.integers(4, size=len(y)) / 2 for _, y, _ in case.tasks()]
    case.options |= {
        "intercept": bool(rng.integers(2)),
        "standardize": bool(rng.integers(2)),
        "ridge": rng.choice([0, 1e-9, 0.3]),
        "nonnegative": bool(seed) and name != "trace",
        "sample_weight": weights if layout == "tasks" else weights[0],
    }
    fit = assert_certified(case)
    assert fit.coef.min() >= 0 or not case.options["nonnegative"]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", ["l1", "tree", "fused"])
@pytest.mark.parametrize("options", [{}, {"nonnegative": True}, {"ridge": 0.1}], ids=str)
def test_no_penalty_at_all_is_certified_too(name, loss, options, rng):
    assert_certified(make_case(rng, PENALTIES[name], loss, m=400, **options), lam=0)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", ["l1", "rows", "tree", "trace"])
def test_each_response_may_have_its_own_weights(name, loss, rng):
    case = make_case(rng, PENALTIES[name], loss, "responses", m=30)
    case.options["sample_weight"] = rng.integers(3, size=case.y.shape)
    assert_certified(case)
