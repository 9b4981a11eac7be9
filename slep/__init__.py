"""Sparse learning: the SLEP 4.1 toolbox with its exact iterates, and a certified solver."""

from importlib import import_module
from typing import TYPE_CHECKING

from slep._core.foreign_blas import avoid_foreign_blas
from slep._core.moved import forward_moved_modules
from slep._core.names import PUBLIC, SUBPACKAGES

# MATLAB cannot find a name that only __getattr__ supplies.
from slep.bridge import matlab_call as matlab_call

__version__ = "0.2.0"

avoid_foreign_blas()
forward_moved_modules()

# Type checkers see every name at once. At run time a module loads when one of its names is used.
if TYPE_CHECKING:
    from slep import datasets as datasets
    from slep import estimators as estimators
    from slep import files as files
    from slep import genetics as genetics
    from slep import jobs as jobs
    from slep import losses as losses
    from slep import penalties as penalties
    from slep import plot as plot
    from slep import selection as selection
    from slep import testing as testing
    from slep.saved import load as load
    from slep.selection import cross_validate as cross_validate
    from slep.selection import select_by_bic as select_by_bic
    from slep.selection import stability_selection as stability_selection
    from slep.solve import *
    from slep.toolbox.engine.options import *
    from slep.toolbox.engine.starts import *
    from slep.toolbox.kernels.ball import *
    from slep.toolbox.kernels.fused import *
    from slep.toolbox.kernels.groups import *
    from slep.toolbox.kernels.order import *
    from slep.toolbox.kernels.overlapping import *
    from slep.toolbox.kernels.tree import *
    from slep.toolbox.partial_dct import *
    from slep.toolbox.selection.stability import *
    from slep.toolbox.selection.validation import *
    from slep.toolbox.solvers.fused import *
    from slep.toolbox.solvers.groups import *
    from slep.toolbox.solvers.inverse_covariance import *
    from slep.toolbox.solvers.l1 import *
    from slep.toolbox.solvers.order import *
    from slep.toolbox.solvers.overlapping import *
    from slep.toolbox.solvers.paths import *
    from slep.toolbox.solvers.sequential import *
    from slep.toolbox.solvers.sparse_group import *
    from slep.toolbox.solvers.tesla import *
    from slep.toolbox.solvers.trace_accelerated import *
    from slep.toolbox.solvers.trace_primal_dual import *
    from slep.toolbox.solvers.tree import *
else:
    __all__ = list(PUBLIC)

    def __getattr__(name: str) -> object:
        avoid_foreign_blas()  # MATLAB loads its own only when it needs it
        if name in SUBPACKAGES:
            return import_module(f"slep.{name}")
        if name not in PUBLIC:
            raise AttributeError(f"module 'slep' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"slep.{PUBLIC[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        from slep._core.extras import is_installed

        # help() and inspect load every name that is listed.
        absent = set() if is_installed("sklearn") else {"estimators"}
        return sorted({*globals(), *PUBLIC, *SUBPACKAGES} - absent)
