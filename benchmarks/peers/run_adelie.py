"""One path by adelie, in an environment of its own. See `in_another_process`."""

import sys
import time
from pathlib import Path

import adelie
import numpy as np
import scipy.sparse

folder, kind, loss = Path(sys.argv[1]), sys.argv[2], sys.argv[8]
m, n, k = map(int, sys.argv[3:6])


def read(name):
    return np.fromfile(folder / name)


y = read("y") if k == 1 else read("y").reshape(k, m).T.copy()
if (folder / "A").exists():
    A = read("A").reshape(n, m).T
else:
    parts = read("data"), read("indices").astype(np.int32), read("indptr").astype(np.int32)
    A = scipy.sparse.csc_matrix(parts, (m, n))
options = {
    "lmda_path": read("lambdas") / {"squares": m * k, "multinomial": k}.get(loss, 1),
    "tol": float(sys.argv[6]),
    "early_exit": False,
    "screen_rule": "strong",
    "progress_bar": False,
    "n_threads": 1,
    "max_iters": 10**8,
}
if loss in ("multinomial", "poisson", "cox"):
    options["irls_tol"] = options["tol"]
if kind == "group":
    block = int(sys.argv[7])
    options |= {"groups": np.arange(0, n, block), "penalty": np.ones(n // block)}
if kind == "rows":
    options["penalty"] = np.ones(n)


def solve():
    if kind == "gram":
        gram = adelie.matrix.dense((A.T @ A / m).T, method="cov")
        return adelie.gaussian_cov(gram, A.T @ y / m, **options)
    X = adelie.matrix.sparse(A) if scipy.sparse.issparse(A) else A
    glm = {
        "squares": adelie.glm.gaussian if k == 1 else adelie.glm.multigaussian,
        "logistic": lambda y: adelie.glm.binomial((y > 0) * 1.0),
        "multinomial": adelie.glm.multinomial,
        "poisson": adelie.glm.poisson,
        "cox": lambda y: adelie.glm.cox(np.zeros(m), y[:, 0].copy(), y[:, 1].copy()),
    }[loss](y)
    return adelie.grpnet(X, glm, intercept=loss not in ("squares", "cox"), **options)


seconds = []
while len(seconds) < 2 and sum(seconds) < 2:  # the first is a warm-up, unless it is long
    start = time.process_time()
    state = solve()
    seconds.append(time.process_time() - start)
parts = [min(seconds)], state.intercepts.ravel(), state.betas.toarray().ravel()
np.concatenate(parts).tofile(folder / "result")
