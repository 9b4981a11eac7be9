"""Plots of paths, selections and coefficients, drawn with Matplotlib.

Each function draws on the axes `ax`, by default those of a new figure, and returns them. Call
`matplotlib.pyplot.show()` to see the plot, or `ax.figure.savefig("plot.png")` to save it.
"""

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
