"""Fused features, where Newton's steps on the sets of tied coefficients finish the descent."""

import numpy as np
import pytest
import scipy.sparse
from convex import assert_agrees_with_an_operator
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.linalg import aslinearoperator

import slep
from slep import penalties

M, N = 60, 240
GRID = {"n_lambdas": 3, "min_ratio": 0.05}
SIGNED_CHAIN = [(j, j + 1, -0.5 if j % 7 == 0 else 1) for j in range(N - 1)]
PENALTIES = {
    "chain": penalties.Fused(2.0),
    "multiple": 3 * penalties.Fused(0.5),
    "signed graph": penalties.GraphFused(features=SIGNED_CHAIN),
    "image": penalties.GraphFused(features=penalties.grid_graph(np.ones((15, 16), bool))),
}


def spectra(rng, k=1):
    """Smooth rows, on which gradient steps alone are slow."""
    A = gaussian_filter1d(rng.standard_normal((M, N)), 4)
    x = np.repeat(rng.standard_normal((12, k)) * (np.arange(12) % 3 == 0)[:, None], 20, axis=0)
    return A, np.squeeze(A @ x + 0.3 * rng.standard_normal((M, k)))


@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("is_awkward", [False, True])
def test_a_path_agrees_with_that_of_an_operator(name, loss, is_awkward, rng):
    (A, y), options = spectra(rng), {}
    if is_awkward:
        A[:, 3], A[:, 9] = 0, A[:, 8]
        A, can_clip = scipy.sparse.csc_array(A), name != "signed graph"
        options = {"ridge": 1e-3, "sample_weight": rng.integers(0, 3, M), "nonnegative": can_clip}
    y = y > np.median(y) if loss == "logistic" else y
    assert_agrees_with_an_operator(A, y, PENALTIES[name], loss=loss, **GRID, **options)


def test_two_graphs_agree_with_an_operator(rng):
    penalty = penalties.GraphFused([(0, 1, 1), (1, 2, -0.5)], SIGNED_CHAIN)
    assert_agrees_with_an_operator(*spectra(rng, 3), penalty, **GRID)


@pytest.mark.parametrize("name", PENALTIES)
def test_faces_save_most_of_the_steps(name, rng):
    A, y = spectra(rng)
    ours, plain = (
        slep.path(form, y, PENALTIES[name], n_lambdas=5, min_ratio=0.01).iterations.sum()
        for form in (A, aslinearoperator(A))
    )
    assert ours < plain / 3
