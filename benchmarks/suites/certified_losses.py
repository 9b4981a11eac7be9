"""Classes, counts and survival at the default tolerance, against the fastest peer on one thread.

The peers are matched for accuracy as in the suite `certified`.
"""

from functools import partial

from benchmarks.peers.workloads import shares
from benchmarks.suites.certified import with_a_peer
from benchmarks.suites.certified_corners import corner

GRID = shares(50, 0.05)
# The rows, the columns, the true features, and the kind of columns.
SHAPES = {
    "wide": (400, 8000, 20, None),
    "tall": (20_000, 200, 50, None),
    "sparse": (5000, 20_000, 500, {"density": 2e-3}),
}
# The penalty, the loss, the features per true run, the classes, and the peers that solve it.
MODELS = {
    "multinomial": ("lasso", "multinomial", 1, 4, "glmnet"),
    "multinomial, shared features": ("rows", "multinomial", 1, 4, "adelie glmnet"),
    "poisson": ("lasso", "poisson", 1, 1, "adelie glmnet"),
    "poisson, groups": ("group", "poisson", 10, 1, "adelie"),
    "cox": ("lasso", "cox", 1, 1, "adelie glmnet"),
    "cox, groups": ("group", "cox", 10, 1, "adelie"),
}


def row(model, shape):
    (kind, loss, run, k, peers), (m, n, used, columns) = MODELS[model], SHAPES[shape]
    make = corner(kind, m, n, used // run, GRID, k=k, run=run, columns=columns, loss=loss)
    return make, 3, peers


WORKLOADS = {f"{model}, {shape}": row(model, shape) for shape in SHAPES for model in MODELS}
workloads = partial(with_a_peer, WORKLOADS)
