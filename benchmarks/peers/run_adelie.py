"""One path by adelie, in an environment of its own. See `in_another_process`."""

import sys
import time
from pathlib import Path

import adelie
import numpy as np
import scipy.sparse

folder, kind = Path(sys.argv[1]), sys.argv[2]
m, n, k = map(int, sys.argv[3:6])


def read(name):
    return np.fromfile(folder / name)


y = read("y") if k == 1 else read("y").reshape(k, m).T.copy()
if (folder / "A").exists():
    A = read("A").reshape(n, m).T
else:
    parts = read("data"), read("indices").astype(np.int32), read("indptr").astype(np.int32)
    A = scipy.sparse.csc_matrix(parts, (m, n))
logistic = kind == "logistic"
options = {
    "lmda_path": read("lambdas") / (1 if logistic else m * k),
    "tol": float(sys.argv[6]),
    "early_exit": False,
    "screen_rule": "strong",
    "progress_bar": False,
    "n_threads": 1,
    "max_iters": 10**8,
}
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
    if logistic:
        glm = adelie.glm.binomial((y > 0) * 1.0)
    else:
        glm = adelie.glm.gaussian(y) if k == 1 else adelie.glm.multigaussian(y)
    return adelie.grpnet(X, glm, intercept=logistic, **options)


seconds = []
while len(seconds) < 2 and sum(seconds) < 2:  # the first is a warm-up, unless it is long
    start = time.process_time()
    state = solve()
    seconds.append(time.process_time() - start)
intercepts = state.intercepts if logistic else np.zeros(len(options["lmda_path"]))
np.concatenate([[min(seconds)], intercepts, state.betas.toarray().ravel()]).tofile(
    folder / "result"
)
