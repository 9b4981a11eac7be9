"""Skipping never changes the iterates: a matrix runs as the same matrix behind an operator does."""

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator

import slep
from benchmarks.harness import Settings, peak_memory
from benchmarks.toolbox_problems import SOLVERS, design, problem
from slep.toolbox.engine.recipe import Flag

M, N = 150, 1200
STORAGES = {
    "F": np.asfortranarray,
    "C": np.ascontiguousarray,
    "csc": scipy.sparse.csc_array,
    "csr": scipy.sparse.csr_array,
}


def awkward_design(rng, is_sparse):
    """With ties, duplicate, opposite, zero and constant columns, offsets and bad scaling."""
    A = rng.integers(-2, 3, (M, N)) if rng.random() < 0.3 else rng.standard_normal((M, N))
    A = A * np.where(rng.random((M, N)) < (0.25 if is_sparse else 1), 1.0, 0.0)
    A[:, rng.integers(N, size=60)] *= 10.0 ** rng.uniform(-9, 0.4, 60)
    A[:, rng.integers(N, size=10)] += rng.uniform(-0.5, 0.5, 10)
    A[:, rng.integers(N, size=200)] = A[:, rng.integers(N, size=200)] * rng.choice([-1, 1], 200)
    A[:, rng.integers(N, size=20)] = 0
    A[:, rng.integers(N)] = 0.5
    return A * 10.0 ** rng.integers(-1, 3)


def random_options(rng, name, A):
    recipe = getattr(slep, name.replace("tesla", "tree_mtLogisticR")).recipe
    opts = {"init": rng.choice([0, 2]), "nFlag": rng.integers(3), "rStartNum": rng.choice([0, 17])}
    if opts["nFlag"]:
        opts["mu"] = A.mean(axis=0)
        opts["nu"] = np.sqrt(np.mean(A**2, axis=opts["nFlag"] - 1)) * rng.choice([-1, 1])
    if recipe.lifting is Flag.READ:
        opts["mFlag"] = rng.integers(2)
    if recipe.adapting is Flag.READ:
        opts["lFlag"] = rng.integers(2) * opts.get("mFlag", 1)
    if "q" in recipe.fields and not recipe.is_constrained:
        opts["q"] = rng.choice([2, np.inf] if "sg" in name else [2, 2, 1, 1.5, 3, np.inf])
    return opts | {"rsL2": rng.choice([0, 1e-3])}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("name", SOLVERS)
def test_a_matrix_gives_the_iterates_of_an_opaque_operator(name, storage, seed):
    rng = np.random.default_rng([seed, SOLVERS.index(name), list(STORAGES).index(storage)])
    A = awkward_design(rng, storage.startswith("cs"))
    ratio = rng.choice([0.1, 0.3, 0.6])
    call = problem(name, A, Settings(seed=int(rng.integers(1000))), 0.008, ratio, 35)
    call = call.but(**random_options(rng, name, A))
    plain, fast = call.on(aslinearoperator(A))(), call.on(STORAGES[storage](A))()
    # Once the objective has settled to rounding, rounding steers the line search too.
    moving = np.abs(np.diff(plain.funVal, prepend=np.inf)) > 1e-9 * np.abs(plain.funVal)
    if not moving.all():
        call = call.but(maxIter=moving.argmin())
        plain, fast = call.on(aslinearoperator(A))(), call.on(STORAGES[storage](A))()
    # The overlapping step ends at a gap of 1e-14, which fixes its point to the root of that.
    np.testing.assert_allclose(fast.funVal, plain.funVal, rtol=1e-7 if "overlap" in name else 1e-9)
    size = np.abs(plain.x).max()
    np.testing.assert_allclose(fast.x, plain.x, rtol=0, atol=1e-6 * size + 1e-15)


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("name", [name for name in SOLVERS if name != "tesla"])
def test_a_sparse_solution_takes_few_passes_over_the_matrix(name, storage, rng):
    A = rng.standard_normal((2 * M, N)) * (rng.random((2 * M, N)) < 0.5)
    call = problem(name, STORAGES[storage](A), Settings(), 0.005, 0.5, 60).but(init=2)
    recipe = getattr(slep, name).recipe
    data = recipe.read(call.A, call.y, call.opts, {})
    iterations = len(recipe.outputs(data, call.z)["funVal"])
    assert data.design.columns_read / N <= 4 + 0.6 * iterations  # where SLEP makes 2 an iteration


@pytest.mark.parametrize(
    ("name", "order"),
    [("LeastR", "C"), *((name, "F") for name in ("LogisticR", "mtLeastR", "mcLeastR", "LeastR"))],
)
@pytest.mark.parametrize("nFlag", [0, 1, 2])
def test_bounds_from_the_coarse_copy_change_no_iterate(name, order, nFlag, rng):
    A = np.asarray(np.hstack([awkward_design(rng, False) for _ in range(3)]), order=order)
    A = np.concatenate([A, A[::-1] * rng.choice([-1, 1], A.shape)]).copy(order=order)
    call = problem(name, A, Settings(), 0.01, 0.07, 50)
    nu = np.sqrt(np.mean(A**2, axis=nFlag // 2))
    call = call.but(nFlag=nFlag, mu=A.mean(axis=0), nu=nu)
    recipe = getattr(slep, name).recipe
    data = recipe.read(A, call.y, call.opts, {})
    fast, plain = recipe.outputs(data, call.z), call.on(aslinearoperator(A))()
    assert data.live_set.bound.coarse_passes > 0
    np.testing.assert_allclose(fast["funVal"], plain.funVal, rtol=1e-9)
    np.testing.assert_array_equal(fast["x"] != 0, plain.x != 0)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("spiked", [0.005, 0.5])
def test_entries_that_the_coarse_copy_clips_still_count(spiked, order, rng):
    A = rng.standard_normal((400, 3000))
    columns = np.flatnonzero(rng.random(3000) < spiked)
    A[:, columns] *= 0.1
    A[rng.integers(400, size=columns.size), columns] = 30
    call = problem("LeastR", A.copy(order), Settings(), 0.01, 0.07, 50)
    data = slep.LeastR.recipe.read(call.A, call.y, call.opts, {})
    fast, plain = slep.LeastR.recipe.outputs(data, call.z), call.on(aslinearoperator(A))()
    assert data.live_set.bound.coarse_passes > 0
    np.testing.assert_allclose(fast["funVal"], plain.funVal, rtol=1e-9)


@pytest.mark.parametrize("nFlag", [0, 1, 2])
@pytest.mark.parametrize("storage", ["C", "F", "rows apart"])
@pytest.mark.parametrize(
    ("name", "opts"),
    [
        ("LeastR", {"rsL2": 1e-3}),
        ("LeastR", {"mFlag": 1, "init": 2}),
        ("LogisticR", {"sWeight": [1, 3]}),
        ("LogisticC", {}),
        ("nnLeastR", {}),
        ("fusedLeastR", {}),
        ("tree_LeastR", {"rStartNum": 7}),
    ],
)
def test_both_products_in_one_pass_change_no_iterate(name, opts, storage, nFlag, rng):
    wider = rng.standard_normal((1203, 410)) + rng.uniform(-0.2, 0.2, 410)
    A = wider[:, :405] if storage == "rows apart" else wider[:, :405].copy(storage)
    call = problem(name, A, Settings(), 1, 0.002, 20)
    nu = np.sqrt(np.mean(A**2, axis=nFlag // 2))
    call = call.but(nFlag=nFlag, mu=A.mean(axis=0), nu=nu, **opts)
    recipe = getattr(slep, name).recipe
    data = recipe.read(A, call.y, call.opts, {})
    fast, plain = recipe.outputs(data, call.z), call.on(aslinearoperator(A))()
    assert data.live_set.sweep.passes >= 10
    np.testing.assert_allclose(fast["funVal"], plain.funVal, rtol=1e-10)
    np.testing.assert_allclose(fast["x"], plain.x, rtol=0, atol=1e-9 * np.abs(plain.x).max())


@pytest.mark.parametrize("nFlag", [0, 1, 2])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    ("name", "opts"),
    [
        ("LeastR", {"rsL2": 1e-3, "rStartNum": 9}),
        ("LogisticR", {"rsL2": 1e-3, "init": 2}),
        ("nnLogisticR", {}),
        ("glLeastR", {}),
    ],
)
def test_one_pass_over_long_rows_and_columns_changes_no_iterate(name, opts, order, nFlag, rng):
    A = (rng.standard_normal((701, 1003)) + rng.uniform(-0.2, 0.2, 1003)).copy(order)
    nu = np.sqrt(np.mean(A**2, axis=nFlag // 2))
    call = problem(name, A, Settings(), 0.5, 0.02, 30)
    call = call.but(nFlag=nFlag, mu=A.mean(axis=0), nu=nu, **opts)
    recipe = getattr(slep, name).recipe
    data = recipe.read(A, call.y, call.opts, {})
    fast, plain = recipe.outputs(data, call.z), call.on(aslinearoperator(A))()
    assert data.live_set.sweep.passes >= 10 or (name, order) == ("glLeastR", "F")
    np.testing.assert_allclose(fast["funVal"], plain.funVal, rtol=1e-10)
    np.testing.assert_allclose(fast["x"], plain.x, rtol=0, atol=1e-9 * np.abs(plain.x).max())


@pytest.mark.parametrize("order", ["C", "F"])
def test_the_address_of_a_matrix_changes_no_bit(order, rng):
    A, y = rng.standard_normal((601, 603)), rng.standard_normal(601)
    memory, results = np.empty(A.size + 8), []
    for shift in range(8):
        moved = memory[shift : shift + A.size].reshape(A.shape, order=order)
        moved[:] = A
        results.append(slep.LeastR(moved, y, 0.01, rFlag=1, tFlag=5, maxIter=10).x)
        np.testing.assert_array_equal(results[-1], results[0])


@pytest.mark.parametrize("name", ["LeastR", "LogisticR", "sgLeastR"])
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_a_run_on_a_large_sparse_matrix_takes_under_half_its_memory(name, form):
    A = design(Settings(), 12_000, 40_000, form)
    call = problem(name, A, Settings(), 0.002, 0.3, 20)
    assert peak_memory(call) <= 0.5 * (A.data.nbytes + A.indices.nbytes)


@pytest.mark.parametrize("classes", [2, 3, 4, 7, 9])
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_any_number_of_classes_can_share_a_sparse_matrix(classes, form):
    A = design(Settings(), 1500, 6001, form)
    call = problem("mcLeastR", A, Settings(), 0.01, 0.2, 30, classes)
    fast, plain = call(), call.on(aslinearoperator(A))()
    np.testing.assert_allclose(fast.funVal, plain.funVal, rtol=1e-10)
    np.testing.assert_allclose(fast.x, plain.x, rtol=0, atol=1e-9 * np.abs(plain.x).max())


def test_one_pass_serves_a_task_with_both_losses(rng):
    A, B = rng.standard_normal((2, 601, 400))
    y, b = rng.choice([-1.0, 1.0], 601), rng.standard_normal(601)
    opts = {"ind1": [0, 601], "ind2": [0, 601], "maxIter": 15, "tFlag": 5}
    fast = slep.teslaLeastLogistic(A, B, y, b, 1e-3, 0, opts)
    plain = slep.teslaLeastLogistic(aslinearoperator(A), B, y, b, 1e-3, 0, opts)
    np.testing.assert_allclose(fast.funVal, plain.funVal, rtol=1e-10)
