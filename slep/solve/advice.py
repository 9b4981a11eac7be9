"""What to tell the user about fits that did not converge."""

import numpy as np

from slep._core.types import Array
from slep._ext.certified.solver import Solutions
from slep.losses import Loss


def advice(found: Solutions, loss: Loss, lambdas: Array, tol: float, max_iter: int) -> str:
    missed = np.flatnonzero(~found.converged)
    who = "the fit" if len(found.gap) == 1 else f"{len(missed)} of {len(found.gap)} fits"
    if found.unbounded.any():
        return (
            f"{who} did not converge: {loss.why_unbounded}, so there is no minimiser and the "
            "coefficients are arbitrary. Penalise those features, or add a small ridge."
        )
    shares = found.gap[missed] / found.objective[missed]
    worst = missed[np.argmax(shares)]
    remedy = (
        "Rounding errors prevent a smaller gap if tol is below about 1e-11, or if columns with "
        "little or no penalty are nearly collinear: try a larger tol or lam, or a ridge"
    )
    if found.passes[worst] >= max_iter:
        remedy = f"Try a max_iter above {max_iter}, a larger tol or lam, or standardize=True"
    return (
        f"{who} missed tol={tol:g}: at lam={lambdas[worst]:.6g} the duality gap is "
        f"{found.gap[worst]:.3g}, or {shares.max():.3g} of the objective. {remedy}."
    )
