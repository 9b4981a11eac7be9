"""The certified solver: minimisers with a duality gap that proves them."""

from slep.solve.functions import fit, lambda_max, path
from slep.solve.results import ConvergenceWarning, Fit, Path

__all__ = ["ConvergenceWarning", "Fit", "Path", "fit", "lambda_max", "path"]
