"""Pictures of paths, selections and coefficients. Each function draws on `ax`, and returns it."""

from slep.plot.coefficients import convergence, path, sparsity
from slep.plot.genome import manhattan, qq
from slep.plot.selection import bic, cross_validation, scores, stability
from slep.plot.survival_curves import survival

__all__ = [
    "bic",
    "convergence",
    "cross_validation",
    "manhattan",
    "path",
    "qq",
    "scores",
    "sparsity",
    "stability",
    "survival",
]
