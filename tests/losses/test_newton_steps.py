"""A wrong Hessian costs no accuracy, so only the number of Newton steps can show it."""

import numpy as np
import pytest
import scipy.sparse

import slep
from slep.penalties import L1, Group
from slep.solve.problem import Problem

GRID = np.geomspace(1, 0.02, 30)


@pytest.fixture
def steps_of(monkeypatch):
    solvers, make = [], Problem._solver
    monkeypatch.setattr(Problem, "_solver", lambda *own: solvers.append(make(*own)) or solvers[-1])

    def count(*arguments, **options):
        assert slep.path(*arguments, GRID, relative=True, **options).converged.all()
        return solvers[-1].newton.steps

    return count


def columns(rng, m=1500, n=12):
    A = rng.standard_normal((m, n)) * (rng.random((m, n)) < 0.6)
    return A + 0.7 * np.roll(A, 1, axis=1) * (A != 0)


@pytest.mark.parametrize("k", [2, 3, 5, 7])
@pytest.mark.parametrize(
    ("form", "options"),
    [
        (np.asfortranarray, {}),
        (lambda A: A * np.geomspace(1e-2, 1e2, 12) + 300, {"standardize": True}),
        (scipy.sparse.csc_array, {"ridge": 0.01}),
        (np.ascontiguousarray, {"intercept": False, "sample_weight": np.arange(1500) % 3}),
    ],
)
def test_the_gram_matrix_of_classes_gives_few_steps(k, form, options, steps_of, rng):
    A = columns(rng)
    y = (A @ rng.standard_normal((12, k)) / 3 + rng.gumbel(size=(1500, k))).argmax(axis=1)
    assert steps_of(form(A), y, L1(), loss="multinomial", **options) < 3 * len(GRID)


@pytest.mark.parametrize("penalty", [L1(), Group(np.arange(12) // 3)], ids=["gram", "blocks"])
@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("per_unit", [2, 300, 1e9], ids=["all tied", "some tied", "none tied"])
def test_the_hessian_of_cox_gives_few_steps(penalty, ties, per_unit, steps_of, rng):
    A = columns(rng)
    times = np.ceil(per_unit * rng.exponential(np.exp(A[:, :4].sum(axis=1) / 2)))
    y = np.column_stack([times, rng.random(1500) < 0.7, np.arange(1500) % 3])
    assert steps_of(A, y, penalty, loss=slep.losses.Cox(ties)) < 2 * len(GRID)
