"""Sparse learning: the SLEP 4.1 toolbox with its exact iterates, and a certified solver."""

from importlib import import_module
from typing import TYPE_CHECKING

from slep._names import PUBLIC, SUBPACKAGES

__version__ = "0.1.0"

# Type checkers see every name at once. At run time a module loads when one of its names is used.
if TYPE_CHECKING:
    from slep import datasets as datasets
    from slep import estimators as estimators
    from slep import files as files
    from slep import genetics as genetics
    from slep import penalties as penalties
    from slep import plot as plot
    from slep import selection as selection
    from slep.bridge import matlab_call as matlab_call
    from slep.selection import cross_validate as cross_validate
    from slep.selection import stability_selection as stability_selection
    from slep.selection.consensus import *
    from slep.selection.routines import *
    from slep.solve import *
    from slep.toolbox.ball_kernels import *
    from slep.toolbox.fused import *
    from slep.toolbox.fused_kernels import *
    from slep.toolbox.group_kernels import *
    from slep.toolbox.groups import *
    from slep.toolbox.inverse_covariance import *
    from slep.toolbox.l1 import *
    from slep.toolbox.options import *
    from slep.toolbox.order import *
    from slep.toolbox.order_kernels import *
    from slep.toolbox.overlapping import *
    from slep.toolbox.overlapping_kernel import *
    from slep.toolbox.partial_dct import *
    from slep.toolbox.paths import *
    from slep.toolbox.sequential import *
    from slep.toolbox.sparse_group import *
    from slep.toolbox.starts import *
    from slep.toolbox.tesla import *
    from slep.toolbox.trace_accelerated import *
    from slep.toolbox.trace_primal_dual import *
    from slep.toolbox.tree import *
    from slep.toolbox.tree_kernels import *
else:
    __all__ = list(PUBLIC)

    def __getattr__(name: str) -> object:
        if name in SUBPACKAGES:
            return import_module(f"slep.{name}")
        if name not in PUBLIC:
            raise AttributeError(f"module 'slep' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"slep.{PUBLIC[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *PUBLIC, *SUBPACKAGES})
