"""Draw the pictures of the manual into a folder: python examples/pictures.py docs/images

The first three use the diabetes data of Efron, Hastie, Johnstone and Tibshirani (2004), which comes
with scikit-learn, with 40 columns of pure noise added.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_diabetes

import slep
from slep.penalties import L1, SparseGroup


def diabetes():
    table, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    table[[f"noise {j}" for j in range(40)]] = np.random.default_rng(0).normal(size=(len(y), 40))
    return (table - table.mean()) / table.std(), y


def shared_features():
    """Twelve responses, most of which depend on the same three blocks of features."""
    rng = np.random.default_rng(0)
    A, truth = rng.standard_normal((150, 120)), np.zeros((120, 12))
    for block in 1, 6, 9:
        truth[10 * block : 10 * block + 10] = rng.normal(size=(10, 12)) * (rng.random(12) < 0.7)
    Y = A @ truth + rng.standard_normal((150, 12))
    return slep.fit(A, Y, SparseGroup(np.arange(120) // 10, 0.5), 0.15, relative=True)


def convergence(table, y):
    opts, ax = {"rFlag": 1, "tFlag": 5, "maxIter": 60, "init": 2}, None
    optimum = slep.pathwise(table, y, 0.01, {"rFlag": 1}, "LeastR").funValLambda[0]
    for label, flags in ("backtracking", {}), ("adaptive", {"mFlag": 1, "lFlag": 1}):
        ax = slep.plot.convergence(
            slep.LeastR(table, y, 0.01, opts | flags), optimum, label=label, ax=ax
        )
    return ax


def main(folder):
    table, y = diabetes()
    validated = slep.cross_validate(table, y, L1(), random_state=0)
    stable = slep.stability_selection(table, y, L1(), random_state=0)
    pictures = {
        "path": slep.plot.path(validated),
        "cross_validation": slep.plot.cross_validation(validated),
        "stability": slep.plot.stability(stable),
        "sparsity": slep.plot.sparsity(shared_features()),
        "convergence": convergence(table, y),
    }
    for name, ax in pictures.items():
        ax.figure.savefig(Path(folder, f"{name}.png"), dpi=90, metadata={"Software": None})
        plt.close(ax.figure)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else ".")
