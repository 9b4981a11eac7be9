"""Raw tables as users have them, on which a careless solver stalls or goes wrong."""

from contextlib import suppress

import cvxpy as cp
import numpy as np
from convex import Case, N, omega


def raw_columns(rng, m, decades):
    """Mixed units, large means, indicators, counts, skewed amounts and near-duplicates."""
    common = rng.standard_normal((m, 1))
    A = rng.standard_normal((m, N)) + rng.uniform(0, 1.5) * common
    kinds = rng.choice(6, N, p=[0.35, 0.15, 0.15, 0.1, 0.15, 0.1])
    for j, kind in enumerate(kinds):
        unit = 10 ** rng.uniform(-decades / 2, decades / 2)
        if kind == 0:
            A[:, j] *= unit
        elif kind == 1:
            A[:, j] = unit * (A[:, j] + 10 ** rng.uniform(1, 9))
        elif kind == 2:
            A[:, j] = A[:, j] >= np.quantile(A[:, j], rng.choice([0.5, 0.9, 0.98]))
        elif kind == 3:
            A[:, j] = rng.poisson(np.exp(A[:, j] / 2))
        elif kind == 4:
            A[:, j] = unit * np.exp(A[:, j])
        elif j:
            twin = A[:, rng.integers(j)]
            noise = rng.choice([0, 1e-7, 1e-4, 1e-2]) * twin.std() * rng.standard_normal(m)
            A[:, j] = rng.choice([1, 2.54, 1000]) * (twin + noise)
    return A


def raw_case(rng, penalty, loss, responses=1, decades=8):
    """Every column matters as much as any other, whatever its unit. One class may be rare."""
    m = rng.choice([40, 150, 400])
    A = raw_columns(rng, m, decades)
    effects = rng.standard_normal((N, responses)) * (rng.random((N, 1)) < 0.3)
    y = (A - A.mean(0)) / np.maximum(A.std(0), 1e-300) @ effects
    y += rng.standard_normal(y.shape)
    if loss == "logistic":
        y = np.where(y > np.quantile(y, rng.choice([0.5, 0.8, 0.96]), axis=0), 1.0, -1.0)
    elif loss == "multinomial":
        y = np.digitize(y, np.quantile(y, [0.4, rng.choice([0.7, 0.96])]))
    elif loss == "poisson":
        y = rng.poisson(10 ** rng.uniform(-0.7, 4) * np.exp(y / y.std())).astype(float)
    elif loss == "cox":
        times = np.round(np.exp(-y / y.std()), rng.choice([1, 6]))
        events = (rng.random(m) < rng.choice([0.1, 0.7])) | (np.arange(m) < 2)
        return Case(A, np.column_stack([times, events]), penalty, {"loss": loss})
    else:
        y = 10 ** rng.uniform(-1, 3) * (y + rng.choice([0, 100]))
    return Case(A, y if responses > 1 else y[:, 0], penalty, {"loss": loss})


def optimum(case, lam):
    """An upper bound on the minimum from CVXPY, which is given centred columns of unit variance."""
    spreads = np.where(case.A.std(0) > 0, case.A.std(0), 1)[:, None]
    unit = case.y.std() if case.options["loss"] == "squares" else 1
    y = (case.y - case.y.mean(0)) / unit if case.options["loss"] == "squares" else case.y
    plain = Case((case.A - case.A.mean(0)) / spreads.T, y, case.penalty, case.options)
    k = len(plain.tasks())
    z, c = cp.Variable((N, k)), cp.Variable(k)
    penalty = omega(case.penalty, cp.multiply(z, 1 / spreads))
    objective = plain.objective(z, c, 0) + lam / unit * penalty
    problem, values = cp.Problem(cp.Minimize(objective)), []
    # Each of these settings fails or stops short on a few of the tables.
    for settings in {"max_step_fraction": 0.8}, {"static_regularization_constant": 1e-12}:
        with suppress(cp.SolverError):
            problem.solve(cp.CLARABEL, warm_start=False, **settings)
            values.append(objective.value)
    return min(values) * unit**2
