"""A run that moves to the root of the Gram matrix keeps SLEP's iterates."""

import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

import slep
from benchmarks.harness import Settings, peak_memory
from benchmarks.toolbox_problems import SOLVERS, problem

M, N = 3000, 60
LEAST = [name for name in SOLVERS if "Least" in name and "mt" not in name]


def tall_design(rng):
    """With strong correlations, an offset, and duplicate, zero and minute columns."""
    A = rng.standard_normal((M, N)) + 2 * rng.standard_normal((M, 1)) + 0.3
    A[:, 7], A[:, 11], A[:, 13] = A[:, 3], 0, 1e-161 * A[:, 13]
    return A


def assert_same_run(call):
    recipe = getattr(slep, call.name).recipe
    data = recipe.read(call.A, call.y, call.opts, {})
    fast, plain = recipe.outputs(data, call.z), call.on(aslinearoperator(1.0 * call.A))()
    assert data.design.columns_read < 0.6 * N * len(plain.funVal)
    np.testing.assert_allclose(fast["funVal"], plain.funVal, rtol=1e-10)
    np.testing.assert_allclose(fast["x"], plain.x, atol=1e-9 * np.abs(plain.x).max())


@pytest.mark.parametrize("name", LEAST)
def test_every_least_squares_solver_stops_reading_a_tall_matrix(name, rng):
    assert_same_run(problem(name, tall_design(rng), Settings(), 1, 1e-4, 80))


@pytest.mark.parametrize(
    "opts", [{"nFlag": 1}, {"nFlag": 2}, {"mFlag": 1, "lFlag": 1}, {"rsL2": 1e-3, "rStartNum": 9}]
)
def test_the_options_carry_over_to_the_small_problem(opts, rng):
    A = tall_design(rng)
    nu = np.sqrt(np.mean(A**2, axis=int(opts.get("nFlag") == 2)))
    assert_same_run(problem("LeastR", A, Settings(), 1, 1e-4, 80).but(mu=A.mean(0), nu=nu, **opts))


def test_a_nearly_exact_fit_keeps_the_small_values_of_its_objective(rng):
    A = rng.standard_normal((M, N)) + 0.4 * rng.standard_normal((M, 1))
    y = A @ rng.standard_normal(N) + 1e-7 * rng.standard_normal(M)
    fast, plain = (slep.LeastR(B, y, 0, tFlag=5, maxIter=300) for B in (A, aslinearoperator(A)))
    assert plain.funVal[15] > 1e-6 * y @ y > 1e9 * plain.funVal.min()
    np.testing.assert_allclose(fast.funVal**0.5, plain.funVal**0.5, 1e-10, 1e-14 * (y @ y) ** 0.5)


def test_a_path_makes_one_reduction_and_matches_an_operator(rng, monkeypatch):
    A, made = tall_design(rng), []
    y, z = A @ rng.standard_normal(N), np.geomspace(0.5, 1e-4, 12)
    opts = {"fName": "LeastR", "rFlag": 1, "tFlag": 5, "maxIter": 30}
    gram_root = slep.toolbox.engine.reduction.gram_root
    monkeypatch.setattr(
        slep.toolbox.engine.reduction,
        "gram_root",
        lambda *parts: made.append(1) or gram_root(*parts),
    )
    fast, plain = (slep.pathSolutionLeast(B, y, z, opts) for B in (A, aslinearoperator(A)))
    assert len(made) == 1
    np.testing.assert_allclose(fast, plain, atol=1e-9)


@pytest.mark.parametrize("nFlag", [0, 1])
def test_the_reduction_takes_far_less_memory_than_the_matrix(nFlag, rng):
    A = np.asfortranarray(rng.standard_normal((6000, 400)) + rng.standard_normal((6000, 1)))
    call = problem("LeastR", A, Settings(), 1, 1e-5, 60).but(nFlag=nFlag)
    recipe = slep.LeastR.recipe
    data = recipe.read(A, call.y, call.opts, {})
    assert peak_memory(lambda: recipe.outputs(data, call.z)) < 0.5 * A.nbytes
    assert data.design.columns_read < 400 * 60
