"""One fit from PLINK files, as a process of its own: MODEL PREFIX MARKERS [BYTES].

It saves its times and its path as PREFIX.result.npz. BYTES limits all memory but the mapping.
"""

import resource
import sys
import time

import numpy as np

import slep
from slep import genetics
from slep.penalties import L1


def solve(model, prefix, y, W, markers):
    G, options = genetics.read_plink(prefix), {"max_features": markers, "progress": False}
    if model == "path":
        return slep.path(G, y, L1(), **options)
    G, options = G.filter(), options | {"covariates": W, "standardize": True}
    if model == "lmm-lasso":
        return genetics.mixed_path(G, y, L1(), **options)
    penalty = genetics.ld_tree(G) if model == "stm" else L1()
    return genetics.mixed_path(G, y, penalty, kinship=False, **options)


def main(model, prefix, markers, limit=None):
    if limit:
        resource.setrlimit(resource.RLIMIT_DATA, (int(limit), int(limit)))
    study, start = np.load(f"{prefix}.npz"), time.process_time()
    fits = solve(model, prefix, study["y"], study["W"], int(markers))
    seconds = time.process_time() - start
    assert fits.converged.all()
    path = {"lambdas": fits.lambdas, "objective": fits.objective}
    np.savez(f"{prefix}.result.npz", seconds=seconds, support=len(fits[-1].support), **path)


if __name__ == "__main__":
    main(*sys.argv[1:])
