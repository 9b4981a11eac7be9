"""Scaling the data and the weights scales the answer, from 1e-150 to 1e150."""

import numpy as np
import pytest
from calls import PENALTIES, A, Y
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import slep

N, K = 24, 6
CUTS, UNUSED = [0, 1, 1, 7, 24], [0] * 4
G = np.random.default_rng(0).permutation(N) + 1


def tree(w, n=N):
    return np.array([[-1, 1, 3, 1, 1], [-1, 2, 5, 5, n], w * np.array([0.1, 1, 0.5, 0.2, 0.3])])


def windows(w):
    return np.array([np.arange(0, 20, 2), np.arange(4, 24, 2), np.full(10, w)])


def rows(v):
    return v.reshape(-1, K)


# Each is a function of the data and of a weight, and is homogeneous in the two together.
KERNELS = {
    "eplb": lambda v, w: slep.eplb(v, N, w, 0)[:2],
    "epsp": lambda v, w: slep.epsp(v, N, w, 0)[:2],
    "ep1R": lambda v, w: slep.ep1R(v, v[::-1] + w, N),
    "ep21R": lambda v, w: slep.ep21R(rows(v), v[:4] + w, 4, K),
    "ep21d": lambda v, w: slep.ep21d(rows(v), 4, K, w, 0)[:2],
    "eppVectorR": lambda v, w: slep.eppVectorR(v, v[:4] + w, CUTS, N, 4),
    **{
        f"eppVector, q = {q}": lambda v, w, q=q: [slep.eppVector(v, CUTS, 4, N, [w] * 4, q)]
        for q in (1, 1.01, 1.5, 2, 3, 50, np.inf)
    },
    "epsgLasso": lambda v, w: slep.epsgLasso(rows(v), 4, K, w / 4, w, 2),
    "altra": lambda v, w: [slep.general_altra(v, N, G, tree(w), 5)],
    "altra_mt": lambda v, w: [slep.altra_mt(rows(v), 4, K, tree(w, K), 5)],
    "treeNorm": lambda v, w: [slep.treeNorm(v, N, tree(1), 5)],
    "findLambdaMax": lambda v, w: [slep.findLambdaMax(v, N, tree(1), 5)],
    "findLambdaMax_mt": lambda v, w: [slep.findLambdaMax_mt(rows(v), 4, K, tree(1, K), 5)],
    "computeLambda2Max": lambda v, w: [slep.computeLambda2Max(v, N, tree(1)[:, 1:], 4)],
    "flsa": lambda v, w: slep.flsa(v, 0, w / 4, w, N, *UNUSED)[:2],
    "overlapping": lambda v, w: slep.overlapping(v, N, 10, w / 9, w, windows(1), G - 1, *UNUSED)[
        :1
    ],
    "sequence_bottomup": lambda v, w: [slep.sequence_bottomup(v, N)],
    "orderTreeBinary": lambda v, w: [slep.orderTreeBinary(v, N)],
    "orderTreeDepth1": lambda v, w: [slep.orderTreeDepth1(v, N)],
}
scales = st.sampled_from([1e-150, 1e-100, 1e-20, 1e20, 1e100, 1e150])


@pytest.mark.parametrize("name", KERNELS)
@given(scales, st.sampled_from([1e-6, 0.1, 1, 3]), st.booleans(), st.integers(0, 2**31))
def test_a_kernel_is_homogeneous(name, scale, weight, has_ties, seed):
    v = 2 * np.random.default_rng(seed).standard_normal(N)
    v = v.round() if has_ties else v
    accuracy = 1e-6 if name == "overlapping" else 1e-10
    for scaled, plain in zip(*(KERNELS[name](s * v, s * weight) for s in (scale, 1)), strict=True):
        assert_allclose(scaled / scale, plain, rtol=accuracy, atol=accuracy)


@given(scales, st.sampled_from([0, 0.01, 0.3]), st.sampled_from([3, 12, 70]))
def test_the_graphical_lasso_is_inversely_homogeneous(scale, lam, n):
    S = np.cov(np.random.default_rng(n).standard_normal((n, 2 * n)))
    scaled, plain = (
        slep.sparseInverseCovariance(s * S, s * lam, xtol=s * 1e-9) for s in (scale, 1)
    )
    assert_allclose(scaled * scale, plain, atol=1e-7)


@given(scales)
def test_trace_norm_regression_is_homogeneous_in_the_responses(scale):
    rng = np.random.default_rng(0)
    A, Y = rng.standard_normal((30, 8)), rng.standard_normal((30, 4))
    scaled, plain = (slep.accel_grad_mlr(A, s * Y, s * 5).W for s in (scale, 1))
    assert_allclose(scaled / scale, plain, atol=1e-10)


@pytest.mark.parametrize("kind", PENALTIES)
@given(st.one_of(scales, st.just(1)), st.one_of(scales, st.just(1)), st.booleans())
def test_a_certified_fit_does_not_depend_on_the_units(kind, a, b, logistic):
    penalty = getattr(slep.penalties, kind)(**PENALTIES[kind])
    y, b, loss = (Y > 0, 1, "logistic") if logistic else (Y, b, "squares")
    scaled = slep.fit(a * A, b * y, penalty, 0.3, loss, tol=1e-10, relative=True)
    plain = slep.fit(A, y, penalty, 0.3, loss, tol=1e-10, relative=True)
    assert scaled.converged
    assert scaled.objective / b / b == pytest.approx(plain.objective, rel=1e-9)
    assert_allclose(scaled.coef * a / b, plain.coef, atol=1e-4)


@pytest.mark.parametrize("ratio", [1e-150, 1e-20, 1e20, 1e150])
def test_lopsided_class_weights_give_their_log_odds(ratio):
    y = np.arange(len(A)) % 2
    result = slep.LogisticR(A, y, 1, rFlag=1, sWeight=[ratio, 1])
    assert result.c == pytest.approx(np.log(ratio))
    assert not result.x.any()
