"""adelie's cross-validation and its fit on all rows, called and reported as cv_glmnet.R is."""

import sys
import time
from pathlib import Path

import adelie
import numpy as np

folder, (cores, m, n) = Path(sys.argv[1]), map(int, sys.argv[2:5])
A, y, lambdas = (np.fromfile(folder / name) for name in ("A", "y", "lambdas"))
lambdas /= m
# adelie shuffles the rows, and then cuts them into folds. This undoes its shuffle.
back = np.argsort(np.random.RandomState(0).choice(m, m, replace=False))
A, y = np.asfortranarray(A.reshape(n, m).T[back]), y[back]
options = {
    "tol": float(sys.argv[6]),
    "intercept": False,
    "early_exit": False,
    "screen_rule": "strong",
    "progress_bar": False,
    "n_threads": cores,
    "max_iters": 10**8,
}
glm = adelie.glm.gaussian(y)
adelie.grpnet(A, glm, lmda_path=lambdas[:5], **options)

clock = time.perf_counter if cores > 1 else time.process_time
start = clock()
grid = {"min_ratio": lambdas[-1] / lambdas[0], "lmda_path_size": len(lambdas)}
cv = adelie.cv_grpnet(A, glm, n_folds=10, seed=0, **grid, **options)
whole = adelie.grpnet(A, glm, lmda_path=lambdas, **options)
seconds = clock() - start

# Its grid starts at the lambda_max with an intercept, and its loss is ½(error² - y²).
errors = np.interp(-np.log(lambdas), -np.log(cv.lmdas), 2 * cv.avg_losses + np.mean(y**2))
np.concatenate([[seconds], errors, whole.betas.toarray().ravel()]).tofile(folder / "result")
