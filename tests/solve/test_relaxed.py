"""The relaxed lasso."""

import numpy as np
import pytest
import scipy.sparse
from biased import LOSSES, derivatives, problem, table

import slep
from slep.penalties import L1, Group, LatentGroup, Relaxed, SparseGroup

# glmnet 4.1.6 with relax=TRUE and standardize=FALSE: lambda, and coef(gamma=0.25) by column. The
# intercept stands under None.
GLMNET = {
    "squares": (0.35, {None: -0.03858024, 0: 1.91639059, 3: -1.51876292, 6: 0.92873396}),
    "logistic": (0.042, {None: -0.269362, 0: 1.393217, 3: -1.299355, 6: 0.558735, 10: 1.058943}),
    "poisson": (0.14, {None: -0.8250717, 0: 1.6961462, 3: -1.4012026, 5: -0.1452593, 6: 0.8322463}),
    "cox": (0.1, {0: 1.5210175, 3: -0.7420316, 4: -0.1899259, 6: 0.5419106}),
}  # fmt: skip


@pytest.mark.parametrize("loss", GLMNET)
def test_the_blend_is_glmnets(loss):
    i, j = np.arange(1, 61), np.arange(1, 13)
    A = np.sin(0.7 * np.outer(i, j) + j**2) + 0.3 * np.cos(1.3 * i)[:, None]
    p, e = A[:, [0, 3, 6]] @ [2, -1.5, 1], np.sin(i**2)
    y = {
        "squares": p + e,
        "logistic": p + 3 * e > 0,
        "poisson": np.floor(np.exp(p / 2 + e / 2)),
        "cox": np.column_stack([np.exp(e - p / 2), i % 4 != 0]),
    }[loss]
    lam, expected = GLMNET[loss]
    fit = slep.fit(A, y, Relaxed(gamma=0.25), lam * (60 if loss == "squares" else 1), loss)
    found = [fit.intercept, *fit.coef]
    np.testing.assert_allclose(found, [expected.get(j, 0) for j in (None, *range(12))], atol=2e-4)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    "penalty",
    [L1(), Group(np.arange(12) // 3), SparseGroup(np.arange(12) // 3, 0.5), 2 * L1()],
    ids=["L1", "Group", "SparseGroup", "multiple"],
)
def test_the_refit_has_no_slope_on_the_penalised_support(loss, penalty, rng):
    (A, y), w = problem(rng, loss), rng.uniform(0.5, 2, 150)
    options = {"loss": loss, "sample_weight": w, "relative": True, "standardize": True}
    shares = [0.2, 1, 0.05, 0.5]
    fits, penalised = (slep.path(A, y, p, shares, **options) for p in (Relaxed(penalty), penalty))
    assert not fits.added_ridge.any()
    assert fits.converged.all()
    np.testing.assert_array_equal(fits.coef != 0, penalised.coef != 0)
    for fit in fits:
        slopes = derivatives(loss, y, fit.decision(A), w)[0]
        assert np.abs(A.T @ slopes)[fit.coef != 0].max(initial=0) < 1e-6 * np.linalg.norm(slopes)


@pytest.mark.parametrize("shape", [(60, 400), (4000, 120)], ids=["wide", "tall"])
@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csc_array])
def test_a_path_blends_the_lasso_with_least_squares(shape, storage, rng):
    A, y = problem(rng, "squares", *shape)
    y = y + 7 + (len(A) > 1000) * A @ rng.standard_normal(shape[1])
    lasso = slep.path(A, y, L1(), n_lambdas=10, min_ratio=0.05, tol=1e-8)
    fits = slep.path(storage(A), y, Relaxed(gamma=0.3), lasso.lambdas, tol=1e-8)
    for fit, own in zip(fits[1:], lasso[1:], strict=True):
        B = np.column_stack([A[:, own.support], np.ones(len(A))])
        expected = 0.3 * own.predict(A) + 0.7 * B @ np.linalg.lstsq(B, y, rcond=None)[0]
        np.testing.assert_allclose(fit.predict(A), expected, atol=1e-5)
        assert fit.objective == pytest.approx(np.sum((expected - y) ** 2) / 2, rel=1e-5)


def test_the_objective_is_the_loss_at_the_blend(rng):
    A, y = problem(rng, "logistic")
    fit = slep.fit(A + 3, y, Relaxed(gamma=0.5), 0.05, "logistic")
    margins = (2 * y - 1) * fit.decision(A + 3)
    assert fit.objective == pytest.approx(np.logaddexp(0, -margins).mean(), rel=1e-12)


def test_survival_curves_belong_to_the_refit(rng):
    A, y = problem(rng, "cox")
    fit = slep.fit(A, y, Relaxed(), 0.3, "cox", relative=True)
    plain = slep.fit(A[:, fit.support], y, L1(), 0, "cox", tol=1e-12)
    np.testing.assert_allclose(fit.survival(A), plain.survival(A[:, fit.support]), atol=1e-5)


def test_the_refit_keeps_the_ridge_the_bound_and_the_offset(rng):
    A, y = problem(rng, "poisson")
    options = {"ridge": 0.1, "nonnegative": True, "offset": rng.random(150), "tol": 1e-12}
    fit = slep.fit(A, y, Relaxed(), 0.05, "poisson", **options)
    plain = slep.fit(A[:, fit.support], y, L1(), 0, "poisson", **options)
    np.testing.assert_allclose(fit.coef[fit.support], plain.coef, atol=1e-6)


def test_categoricals_and_copies_of_columns_are_refitted(rng):
    frame, y = table(rng)
    frame["copy"] = frame["x0"]
    fit = slep.fit(frame, y, Relaxed(Group()), 35, unpenalized="x5")
    assert {"colour", "x5"} < set(fit.selected_columns) < set(frame) - {"shape"}
    plain = slep.fit(frame[fit.selected_columns], y, L1(), 0, tol=1e-12)
    np.testing.assert_allclose(fit.predict(frame), plain.predict(frame), atol=1e-5)
    assert np.abs(fit.coef).max() < 3


def test_the_chosen_groups_are_those_of_the_penalised_fit(rng):
    A, y = problem(rng)
    latent = LatentGroup({"a": [0, 1, 2], "b": [2, 3, 4], "c": range(5, 12)})
    assert slep.fit(A, y, Relaxed(latent), 60).selected_groups == ["a"]


@pytest.mark.parametrize("case", ["saturated", "separated", "one level", "zero counts"])
def test_an_unsound_refit_gets_a_slight_ridge(case, rng):
    loss = {"saturated": "squares", "zero counts": "poisson"}.get(case, "logistic")
    A, y = problem(rng, loss, *((40, 200) if case in ("saturated", "separated") else (150, 5)))
    if len(A) == 150:
        A[:, 4] = (y == 0) & (rng.random(150) < 0.3)
    fits = slep.path(A, y, Relaxed(), loss=loss, standardize=True, min_ratio=0.002)
    fit = fits[-1]
    assert fits.converged.all()
    assert fits.added_ridge[0] == 0 < fit.added_ridge
    assert "added ridge" in repr(fit)
    options = {"ridge": fit.added_ridge, "standardize": True, "tol": 1e-12}
    steadied = slep.fit(A[:, fit.support], y, L1(), 0, loss, **options)
    np.testing.assert_allclose(fit.coef[fit.support], steadied.coef, atol=1e-4)
    if len(A) == 150:
        np.testing.assert_array_equal(fits.added_ridge > 0, fits.coef[:, 4] != 0)


def test_an_unfinished_refit_warns(rng):
    with pytest.warns(slep.ConvergenceWarning, match="max_iter above 1"):
        assert not slep.fit(
            *problem(rng, "logistic"), Relaxed(), 0.01, "logistic", max_iter=1
        ).converged


def test_a_saved_fit_says_that_it_is_relaxed(rng, tmp_path):
    slep.fit(*problem(rng), Relaxed(gamma=0.5), 20).save(tmp_path / "model.json")
    fit = slep.load(tmp_path / "model.json")
    assert np.isnan(fit.gap)
    assert "relaxed with gamma 0.5" in repr(fit)
