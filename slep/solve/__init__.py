"""The certified solver. It fits penalised linear models, and proves each by a duality gap."""

from slep.solve.functions import fit, lambda_max, path
from slep.solve.results import ConvergenceWarning, Fit, Path
from slep.solve.uncertified import RelaxedFit, RelaxedPath, StationaryFit, StationaryPath

__all__ = [
    "ConvergenceWarning",
    "Fit",
    "Path",
    "RelaxedFit",
    "RelaxedPath",
    "StationaryFit",
    "StationaryPath",
    "fit",
    "lambda_max",
    "path",
]
