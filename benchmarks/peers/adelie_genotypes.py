"""adelie on its own mapped format, in an environment of its own: PREFIX convert, or PREFIX TOL.

It solves at the lambdas in PREFIX.result.npz, and saves its time and objectives in their place.
"""

import sys
import time

import adelie
import numpy as np

prefix, task = sys.argv[1:]
y = np.load(f"{prefix}.npz")["y"]
file = adelie.io.snp_unphased(f"{prefix}.snpdat", read_mode="mmap")
if task == "convert":
    by_byte = np.array([2, -9, 1, 0], np.int8)[np.arange(256)[:, None] >> [0, 2, 4, 6] & 3]
    rows = np.fromfile(f"{prefix}.bed", np.uint8, offset=3).reshape(-1, (len(y) + 3) // 4)
    counts = np.empty((len(rows), len(y)), np.int8)
    for row, out in zip(rows, counts, strict=True):
        out[:] = by_byte[row].ravel()[: len(y)]
    file.write(counts.T, n_threads=1)
    sys.exit()

lambdas, start = np.load(f"{prefix}.result.npz")["lambdas"], time.process_time()
A = adelie.matrix.snp_unphased(file, n_threads=1)
options = {"early_exit": False, "progress_bar": False, "n_threads": 1, "tol": float(task)}
options["screen_rule"] = "strong"
fits = adelie.grpnet(A, adelie.glm.gaussian(y), lmda_path=lambdas / len(y), **options)
seconds = time.process_time() - start

residuals = y - (A @ fits.betas.T).T - fits.intercepts[:, None]
objective = (residuals**2).sum(axis=1) / 2 + lambdas * np.ravel(abs(fits.betas).sum(axis=1))
np.savez(f"{prefix}.result.npz", seconds=seconds, lambdas=lambdas, objective=objective)
