"""Fit sparse logistic regression to the breast cancer data that ships with slep."""

import time
from argparse import Namespace


def run(arguments: Namespace) -> None:
    from slep.datasets import breast_cancer
    from slep.toolbox.solvers.l1 import LogisticR

    A, y, names = breast_cancer()
    opts = {"rFlag": 1, "nFlag": 1, "nu": A.std(axis=0), "tFlag": 1, "tol": 1e-9}
    start = time.perf_counter()
    x, _, objectives, _ = LogisticR(A, y, 0.05, opts)
    elapsed = time.perf_counter() - start

    chosen = sorted(x.nonzero()[0], key=lambda j: -abs(x[j]))
    print(f"Wisconsin breast cancer data (Wolberg, Street and Mangasarian), {len(y)} biopsies.")
    print(f"LogisticR at 0.05 of lambda_max chose {len(chosen)} of {len(names)} features:")
    for j in chosen:
        print(f"  {names[j]:24}{x[j]:7.3f}")
    print(f"{len(objectives)} iterations in {1000 * elapsed:.1f} ms")
