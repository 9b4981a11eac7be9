"""slep.path, slep.fit and the estimators on unusual inputs, measured as in the suite `certified`.

slep gets A in the form that a workload names. Other paths get it in their fastest form for nothing,
while other estimators get what slep's does.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import scipy.sparse

from benchmarks.data import correlated_design, with_noise
from benchmarks.peers import packages
from benchmarks.peers.workloads import Workload, shares, truth
from benchmarks.suites.certified import with_a_peer

PATH, SHORT, ONE = shares(50, 0.01), shares(20, 0.05), np.array([0.05])
FORMS = {
    "C": np.ascontiguousarray,
    "float32": partial(np.ascontiguousarray, dtype=np.float32),
    "CSR": scipy.sparse.csr_matrix,
}


def matrix(rng, m, n, correlation, common=0.0, density=1.0):
    """AR(1) columns, of which a share `common` of the variance is one factor; or sparse ones."""
    if density < 1:
        A = scipy.sparse.random(m, n, density, "csc", None, rng, rng.standard_normal)
        return scipy.sparse.csc_matrix(A)
    A = correlated_design(rng, m, n, correlation) * np.sqrt(1 - common)
    A += np.sqrt(common) * rng.standard_normal((m, 1))
    return np.asfortranarray(A.astype(np.float32), float)  # the same in either precision


def response(rng, signal, loss):
    """Counts and hazards have a logarithm of deviation 1 and 1.5. A third of the times are cut."""
    if loss == "poisson":
        return rng.poisson(np.exp(0.5 + np.clip(signal / signal.std(), -3, 3))).astype(float)
    if loss == "cox":
        times = rng.exponential(np.exp(-1.5 * signal / signal.std()))
        limits = rng.exponential(3, len(times))
        return np.column_stack([np.minimum(times, limits), times <= limits])
    y = with_noise(rng, signal)
    if loss == "multinomial":
        return 1.0 * (y == y.max(axis=1, keepdims=True))
    return np.sign(y) if loss == "logistic" else y


def corner(kind, m, n, used, grid=PATH, *, k=1, run=1, form=None, columns=None, **options):
    """The maker of a workload whose truth has `used` runs of `run` features, or that rank."""

    def make(settings):
        rng, design = settings.rng(), {"correlation": settings.correlation} | (columns or {})
        A = matrix(rng, *settings.shape(m, n), **design)
        if kind == "trace":
            x = rng.standard_normal((A.shape[1], used)) @ rng.standard_normal((used, k))
        elif kind == "fused":
            x = truth(rng, A.shape[1] // run, used).repeat(run)
        else:
            x = truth(rng, A.shape[1], used, run, responses=[k] * (k > 1))
        work = Workload(kind, A, response(rng, A @ x, options.get("loss")), grid, **options)
        return replace(work, given=FORMS[form](A)) if form else work

    return make


lasso, rows = partial(corner, "lasso"), partial(corner, "rows")
logistic = partial(lasso, loss="logistic")
CLOSE, ALIKE = {"correlation": 0.97}, {"correlation": 0, "common": 0.9}
SMALL, LARGE, GRAM = "scikit_learn celer", "adelie glmnet", "adelie_gram scikit_learn"

PATHS = {
    "50 x 20, one fit": (lasso(50, 20, 5, ONE), 2, SMALL),
    "150 x 100, one fit": (lasso(150, 100, 10, ONE, form="C"), 2, SMALL),
    "150 x 100": (lasso(150, 100, 10, form="C"), 2, "scikit_learn adelie"),
    "square": (lasso(1500, 1500, 100), 2, LARGE),
    "square, dense solution": (lasso(1000, 1000, 1000, shares(50, 0.003)), 2, LARGE),
    "square, one fit": (lasso(1500, 1500, 100, ONE), 2, SMALL),
    "tall, dense solution": (lasso(20_000, 400, 400), 1.2, GRAM),
    "tall, dense solution, C order": (lasso(20_000, 400, 400, form="C"), 1.2, GRAM),
    "tall, C order": (lasso(20_000, 400, 40, form="C"), 1.2, GRAM),
    "tall, one fit": (lasso(20_000, 400, 400, ONE), 1.2, GRAM),
    "tall, 100,000 x 40": (lasso(100_000, 40, 20), 1.2, GRAM),
    "tall, logistic": (logistic(20_000, 200, 100), 2, LARGE),
    "wide, 60 x 100,000": (lasso(60, 100_000, 10), 2, LARGE),
    "wide, C order": (lasso(400, 12_000, 40, form="C"), 2, LARGE),
    "wide, float32": (lasso(400, 12_000, 40, form="float32"), 2, LARGE),
    "sparse, CSR": (
        lasso(5000, 20_000, 100, SHORT, columns={"density": 5e-3}, form="CSR"),
        2,
        LARGE,
    ),
    "very sparse": (lasso(50_000, 100_000, 2000, SHORT, columns={"density": 1e-4}), 2, LARGE),
    "sparse, logistic": (logistic(5000, 20_000, 500, SHORT, columns={"density": 2e-3}), 2, LARGE),
    "correlation 0.97": (lasso(400, 5000, 40, columns=CLOSE), 2, LARGE),
    "equicorrelated": (lasso(300, 3000, 30, columns=ALIKE), 2, LARGE),
    "equicorrelated, logistic": (logistic(300, 3000, 30, columns=ALIKE), 2, LARGE),
    "group, correlation 0.97": (corner("group", 400, 5000, 8, run=10, columns=CLOSE), 2, "adelie"),
    "group, equicorrelated": (corner("group", 300, 3000, 8, run=10, columns=ALIKE), 2, "adelie"),
    "group, tall": (corner("group", 10_000, 400, 20, run=10), 1.2, "adelie numpy_fista"),
    "groups of 500": (
        corner("group", 400, 10_000, 2, SHORT, run=500, block=500),
        2,
        "adelie numpy_fista",
    ),
    "one group": (corner("group", 400, 3000, 300, SHORT, block=3000), 2, "numpy_fista"),
    "deep tree": (
        corner("tree", 300, 4096, 8, SHORT, run=8, layers=[2**d for d in range(13)]),
        2,
        "spams numpy_fista",
    ),
    "wide tree": (corner("tree", 300, 6000, 40, SHORT, layers=(1, 1000)), 2, "spams numpy_fista"),
    "4 tasks": (rows(300, 3000, 30, k=4), 2, LARGE),
    "50 tasks": (rows(200, 2000, 30, SHORT, k=50), 2, "glmnet scikit_learn"),
    "200 tasks": (rows(300, 500, 50, SHORT, k=200), 2, "glmnet scikit_learn"),
    "overlapping": (corner("overlapping", 300, 3000, 8, SHORT, run=10), 2, "numpy_fista"),
    "trace norm": (corner("trace", 200, 400, 4, SHORT, k=40), 2, "numpy_fista"),
    "trace norm, tall": (corner("trace", 2000, 100, 4, SHORT, k=60), 1.2, "numpy_fista"),
    "fused, correlation 0.9": (
        corner("fused", 300, 5000, 8, ONE * 0.4, run=20, columns={"correlation": 0.9}),
        2,
        "numpy_fista",
    ),
    "fused, path": (corner("fused", 200, 2000, 8, SHORT, run=20), 2, "numpy_fista"),
}

OTHERS = "scikit_learn_estimator skglm_estimator"
ESTIMATORS = {
    "50 x 20": lasso(50, 20, 5, ONE, form="C"),
    "150 x 100": lasso(150, 100, 10, ONE, form="C"),
    "wide": lasso(400, 12_000, 40, ONE, form="C"),
    "tall": lasso(20_000, 400, 40, ONE, form="C"),
    "CSR": lasso(5000, 20_000, 100, ONE, columns={"density": 5e-3}, form="CSR"),
    "20 tasks": rows(200, 2000, 30, ONE, k=20, form="C"),
    "logistic, 150 x 100": logistic(150, 100, 10, ONE, form="C"),
    "logistic, wide": logistic(400, 12_000, 40, ONE, form="C"),
    "logistic, tall": logistic(20_000, 200, 100, ONE, form="C"),
    "logistic, CSR": logistic(5000, 20_000, 500, ONE, columns={"density": 2e-3}, form="CSR"),
}
VALIDATED = {
    "150 x 100": lasso(150, 100, 10, form="C"),
    "wide": lasso(200, 3000, 20, SHORT, form="C"),
    "tall": lasso(20_000, 200, 100, form="C"),
}


def workloads(settings):
    yield from with_a_peer(PATHS, settings)
    for name, make in ESTIMATORS.items():
        peers = OTHERS if "logistic" in name or "tasks" in name else f"{OTHERS} celer_estimator"
        row = make, 1.2 if name == "tall" else 2, peers, packages.our_estimator
        yield from with_a_peer({f"estimator, {name}": row}, settings)
    for name, make in VALIDATED.items():
        row = make, 1.2 if name == "tall" else 2, "scikit_learn_cv", packages.our_cv
        yield from with_a_peer({f"cross-validation, {name}": row}, settings)
