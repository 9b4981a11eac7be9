"""SLEP's solvers, with one module per family."""

# Stored results name this package as the place of these classes.
from slep.toolbox.engine.functions import LeastResult as LeastResult
from slep.toolbox.engine.functions import LogisticResult as LogisticResult
