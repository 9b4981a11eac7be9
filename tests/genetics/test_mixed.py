import cvxpy as cp
import numpy as np
import pytest
import scipy.linalg
from scipy.stats import multivariate_normal

import slep
from slep import genetics
from slep._ext import tuning
from slep.genetics import Genotypes
from slep.penalties import L1, Group

PUBLISHED = {"shared_delta": True}
SHARING = pytest.mark.parametrize(
    "sharing", [{}, PUBLISHED, PUBLISHED | {"separate_variances": True}], ids=str
)


def relatedness(X, training, standardize=False):
    scale = training.std(axis=0) if standardize else 1
    left, right = ((Z - training.mean(axis=0)) / scale for Z in (X, training))
    return left @ right.T / X.shape[1]


def generalised(H, W, y):
    weighted = np.linalg.solve(H, W)
    return np.linalg.solve(weighted.T @ W, weighted.T @ y)


def by_trait(deltas, variances, Y):
    return zip(np.full(Y.shape[1], deltas), np.full(Y.shape[1], variances), strict=True)


def dense_nll(Y, K, W, deltas, variances, reml):
    """The restricted likelihood is that of orthonormal contrasts."""
    total = 0
    for y, (delta, variance) in zip(Y.T, by_trait(deltas, variances, Y), strict=True):
        seen = ~np.isnan(y)
        H, w, y = K[np.ix_(seen, seen)] + delta * np.eye(seen.sum()), W[seen], y[seen]
        C = scipy.linalg.null_space(w.T) if reml else np.eye(len(y))
        total -= multivariate_normal.logpdf(
            C.T @ (y - w @ generalised(H, w, y)), cov=variance * C.T @ H @ C
        )
    return total


@pytest.fixture(params=["complete", "missing"])
def Y(request, traits, rng):
    if request.param == "missing":
        traits[:9, [0, 2]] = traits[50:, 1] = np.nan
    return traits + rng.standard_normal(traits.shape)


@pytest.mark.parametrize("standardize", [False, True])
def test_kinship_is_the_mean_product_of_centred_columns(standardize, counts, imputed):
    for X in Genotypes(counts), imputed:
        K = genetics.kinship(X, standardize)
        np.testing.assert_allclose(K, relatedness(imputed, imputed, standardize), atol=1e-11)


@pytest.mark.parametrize("reml", [False, True])
@SHARING
def test_the_null_fit_maximises_the_dense_gaussian_density(reml, sharing, imputed, Y, rng):
    K, W = 7 * genetics.kinship(imputed), np.column_stack([np.ones(61), rng.random(61)])
    null = genetics.null_fit(Y, K, W[:, 1], reml=reml, **sharing)
    assert not np.any(null.at_limit)
    assert null.nll == pytest.approx(dense_nll(Y, K, W, null.delta, null.variance, reml), 1e-10)
    for a, b in (1.001, 1), (0.999, 1), (1, 1.001), (1, 0.999):
        assert dense_nll(Y, K, W, a * null.delta, b * null.variance, reml) > null.nll


def test_delta_follows_the_scale_of_kinship_and_reports_the_end_of_its_range(imputed, traits):
    K = genetics.kinship(imputed)
    plain, scaled = genetics.null_fit(traits, K), genetics.null_fit(1e100 * traits, 1e-30 * K)
    assert scaled.delta == pytest.approx(1e-30 * plain.delta, rel=1e-4, abs=0)
    exact = genetics.null_fit(K @ traits, K)
    assert exact.at_limit.all()
    assert exact.delta == pytest.approx(np.exp(-10) * K.diagonal().mean())


@pytest.mark.parametrize("reml", [False, True])
def test_a_thin_factor_gives_the_fit_of_the_whole_kinship(reml, imputed, Y):
    X, options = imputed[:, 5:15], {"reml": reml, "tol": 1e-11}
    thin = genetics.mixed_fit(X, Y, L1(), 3, **options)
    whole = genetics.mixed_fit(X, Y, L1(), 3, kinship=genetics.kinship(X), **options)
    assert thin.null.nll == pytest.approx(whole.null.nll, rel=1e-10)
    assert thin.coef.any()
    np.testing.assert_allclose(thin.coef, whole.coef, atol=1e-5)


@pytest.mark.parametrize("penalty", [L1(), genetics.TreeGuided()], ids=["lmm-lasso", "tgslmm"])
@pytest.mark.parametrize("n", [40, 11], ids=["whole", "thin"])
@SHARING
def test_the_fit_minimises_the_penalised_generalised_squares(penalty, n, sharing, imputed, Y, rng):
    X, w = imputed[:, :n], rng.random(61)
    options = {"relative": True, "covariates": w, "tol": 1e-10} | sharing
    fits = genetics.mixed_path(X, Y, penalty, [0.3], **options)
    fit, K = fits[0], relatedness(X, X)
    B, c, a = cp.Variable((n, 3)), cp.Variable(3), cp.Variable(3)
    objective, variances = 0, 1 if sharing == PUBLISHED else fit.null.variance
    for t, (delta, variance) in enumerate(by_trait(fit.null.delta, variances, Y)):
        seen = ~np.isnan(Y[:, t])
        H = variance * (K[np.ix_(seen, seen)] + delta * np.eye(seen.sum()))
        residual = Y[seen, t] - X[seen] @ B[:, t] - c[t] - w[seen] * a[t]
        objective += cp.sum_squares(np.linalg.inv(np.linalg.cholesky(H)) @ residual) / 2
    tree = fits.penalty if callable(penalty) else slep.penalties.ResponseTree([0, 1, 2], [1] * 3)
    for group, weight in zip(tree.groups, tree.weights, strict=True):
        objective += fit.lam * weight * cp.sum(cp.norm(B[:, group], axis=1))
    assert fit.objective == pytest.approx(cp.Problem(cp.Minimize(objective)).solve(), rel=1e-7)
    B.value, c.value, a.value = fit.coef, fit.intercept, fit.covariate_coef[0]
    assert fit.objective == pytest.approx(objective.value, rel=1e-10)


def test_the_lasso_fits_each_trait_as_if_it_were_alone(imputed, Y, rng):
    Y = np.column_stack([Y * [1, 3, 0.5], rng.standard_normal((61, 2))])
    options = {"covariates": rng.random(61), "tol": 1e-12}
    together = genetics.mixed_fit(imputed, Y, L1(), 1.5, **options)
    for t, y in enumerate(Y.T):
        alone = genetics.mixed_fit(imputed, y, L1(), 1.5, **options)
        assert alone.null.heritability == pytest.approx(together.null.heritability[t], abs=1e-6)
        assert alone.coef.any()
        np.testing.assert_allclose(alone.coef, together.coef[:, t], atol=1e-5)


def test_the_estimated_deltas_give_the_same_fit_when_they_are_known(imputed, Y):
    fit = genetics.mixed_fit(imputed, Y, Group(), 3)
    again = genetics.mixed_fit(imputed, Y, Group(), 3, delta=fit.null.delta)
    np.testing.assert_array_equal(again.coef, fit.coef)


def test_noise_is_heritable_only_by_the_plain_likelihood(rng):
    K = genetics.kinship(rng.binomial(2, 0.25, (200, 3000)), standardize=True)
    noise = rng.standard_normal((200, 40))
    assert np.median(genetics.null_fit(noise, K).heritability) < 0.25
    plain = genetics.null_fit(noise, K, reml=False)
    assert np.median(plain.heritability) > 0.999
    np.testing.assert_array_equal(plain.at_limit, abs(plain.heritability - 0.5) > 0.4999)


@pytest.mark.parametrize("K", [np.eye(61), np.ones((61, 61))], ids=["identity", "constant"])
def test_a_kinship_that_tells_no_samples_apart_gives_no_heritability(K, traits):
    null = genetics.null_fit(traits, K)
    assert null.describe(("a", "b", "c")) == ", ".join(
        f"{t} 0.00 (at the lower limit)" for t in "abc"
    )


def test_traits_of_noise_do_not_undo_the_correction_of_a_heritable_one(rng):
    X = rng.binomial(2, np.repeat(rng.uniform(0.1, 0.9, (20, 600)), 10, axis=0))
    y = X @ rng.standard_normal(600) + 8 * rng.standard_normal(200)
    Y, whitened = np.column_stack([y / y.std(), rng.standard_normal((200, 15))]), []
    for sharing in {}, PUBLISHED:
        genetics.mixed_path(X, Y, lambda _, Z: whitened.append(Z) or L1(), n_lambdas=1, **sharing)
    # The share of the trait's variance that lies between the populations, 0.1 by chance.
    own, shared = (Z[:, 0].reshape(20, 10).mean(axis=1).var() / Z[:, 0].var() for Z in whitened)
    assert own < 0.15 < 0.3 < shared


def test_the_tree_comes_from_the_whitened_traits(imputed, rng):
    Y = imputed @ rng.standard_normal((90, 5)) + 3 * rng.standard_normal((61, 5))
    fits = genetics.mixed_path(imputed, Y, genetics.TreeGuided(), n_lambdas=1, delta=0.2)
    root = scipy.linalg.sqrtm(genetics.kinship(imputed) + 0.2 * np.eye(61))
    expected = genetics.response_tree(np.linalg.solve(root, Y - Y.mean(axis=0)))
    assert fits.penalty.groups == expected.groups
    np.testing.assert_allclose(fits.penalty.weights, expected.weights)


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("standardize", [False, True])
def test_new_samples_get_the_best_linear_prediction(given, standardize, imputed, Y, rng):
    train, test, w = np.arange(5, 55), np.r_[:5, 55:61], rng.random(61)
    X = imputed[train]
    K, across = relatedness(X, X, standardize), relatedness(imputed[test], X, standardize)
    whole = np.zeros((61, 61))
    whole[:, train] = relatedness(imputed, X, standardize)
    whole[train] = whole[:, train].T
    options = {"kinship": whole if given else None, "standardize": standardize, "relative": True}
    fits = genetics.mixed_path(imputed, Y, Group(), [0.5], covariates=w, rows=train, **options)
    fit, W = fits[0], np.column_stack([np.ones(61), w])
    ours = fit.predict(imputed[test], across if given else None, w[test])
    np.testing.assert_allclose(fits.held_out(test)[0], ours)
    for t, seen in enumerate(~np.isnan(Y[train].T)):
        H = K[np.ix_(seen, seen)] + fit.null.delta[t] * np.eye(seen.sum())
        residual, own = (Y[train, t] - X @ fit.coef[:, t])[seen], W[train][seen]
        alpha = generalised(H, own, residual)
        random = across[:, seen] @ np.linalg.solve(H, residual - own @ alpha)
        expected = W[test] @ alpha + imputed[test] @ fit.coef[:, t] + random
        np.testing.assert_allclose(ours[:, t], expected)


@pytest.mark.parametrize("screening", [True, False])
def test_genotypes_whitened_implicitly_give_the_same_path(screening, counts, Y, monkeypatch):
    G, options = Genotypes(np.tile(counts, 4)), {"n_lambdas": 4, "min_ratio": 0.3, "tol": 1e-11}
    explicit = genetics.mixed_path(G, Y, Group(), standardize=True, **options)
    monkeypatch.setattr(tuning, "WHITENED_ENTRIES", 0)
    implicit = genetics.mixed_path(G, Y, Group(), standardize=True, screening=screening, **options)
    np.testing.assert_allclose(implicit.objective, explicit.objective, rtol=1e-9)
    np.testing.assert_allclose(implicit[-1].predict(G), explicit[-1].predict(G), atol=1e-4)


@pytest.mark.parametrize("intercept", [False, True])
def test_without_kinship_it_is_the_plain_model(intercept, imputed, traits):
    X, options = np.column_stack([imputed, np.full(61, 3)]), {"intercept": intercept, "tol": 1e-11}
    mixed = genetics.mixed_fit(X, traits[:, 0], L1(), 9, kinship=False, **options)
    plain = slep.fit(X, traits[:, 0], L1(), 9, **options)
    assert mixed.objective == pytest.approx(plain.objective, rel=1e-11)
    np.testing.assert_allclose(mixed.predict(X), plain.predict(X), atol=1e-5)


def test_each_fold_has_its_own_delta_and_tree(counts, imputed, Y):
    train, test, seen = np.arange(0, 61, 2), np.arange(1, 61, 2), ~np.isnan(Y)
    options = {"cv": [(train, test), (test, train)], "sample_weight": seen, "tol": 1e-11}
    penalty, G, solver = genetics.TreeGuided(), Genotypes(counts), genetics.mixed_path
    result = slep.cross_validate(G, np.nan_to_num(Y), penalty, [4], solver=solver, **options)
    fit = genetics.mixed_fit(imputed[train], Y[train], penalty, 4, tol=1e-11)
    errors = (fit.predict(imputed[test]) - Y[test]) ** 2
    assert result.scores[0, 0] == pytest.approx(np.nanmean(errors), rel=1e-5)


def test_stability_selection_finds_the_locus_under_a_mixed_model(counts, traits):
    options = {"solver": genetics.mixed_path, "n_runs": 6, "score": "mean", "random_state": 0}
    result = slep.stability_selection(Genotypes(counts), traits, genetics.TreeGuided(), **options)
    assert result.ranking[0] == 10


def test_a_constant_trait_and_a_repeated_covariate_do_no_harm(imputed, traits, rng):
    w, Y = rng.random(61), np.column_stack([traits[:, 0], np.full(61, 0.3)])
    fit = genetics.mixed_fit(imputed, Y, L1(), 5, covariates=np.column_stack([w, w, 0 * w + 1]))
    alone = genetics.mixed_fit(imputed, Y[:, 0], L1(), 5, covariates=w)
    assert not fit.coef[:, 1].any()
    assert fit.objective == pytest.approx(alone.objective, rel=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinship": np.eye(60)}, "kinship has shape"),
        ({"kinship": np.tri(61)}, "kinship is not symmetric"),
        ({"kinship": 1 - np.eye(61)}, "kinship has a negative"),
        ({"kinship": -np.ones((61, 61))}, "kinship has a negative eigenvalue"),
        ({"kinship": np.add.outer(*[np.arange(-30, 31)] * 2)}, "kinship has a negative eigenvalue"),
        ({"covariates": np.eye(61)}, "needs more than .* covariates"),
        ({"covariates": np.ones(3)}, "covariates .*61 rows"),
        ({"rows": [0, 1, 2, 2]}, "rows repeats"),
        ({"delta": 0}, "delta .*above 0"),
        ({"delta": [1, 0, 1]}, "delta .*above 0"),
        ({"delta": [1, 2]}, "delta"),
        ({"delta": [1, 2, 3], "shared_delta": True}, "delta .*give one number"),
        ({"sample_weight": np.arange(61)}, "sample_weight of 0 or 1"),
        ({"sample_weight": np.zeros(61)}, "missing in every sample"),
        ({"loss": "logistic"}, "loss.*squares"),
    ],
)
def test_a_bad_model_is_refused(options, message, imputed, traits):
    with pytest.raises(ValueError, match=message):
        genetics.mixed_fit(imputed, traits, L1(), 1, **options)


def test_a_prediction_needs_what_the_fit_was_given(imputed, traits):
    fit = genetics.mixed_fit(imputed, traits, L1(), 9, kinship=np.eye(61), covariates=traits[:, 0])
    with pytest.raises(ValueError, match="covariates has 0 columns"):
        fit.predict(imputed)
    with pytest.raises(ValueError, match=r"kinship must .*new samples x training samples"):
        fit.predict(imputed, covariates=traits[:, 0])
