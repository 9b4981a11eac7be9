"""Open pickles that name a module which has moved.

A pickle names the module of each class and function in it. When Python finds no module under such a
name, this supplies one that answers from the new place.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_ENGINE = "options starts structs"
_SOLVERS = """fused groups inverse_covariance l1 order overlapping paths sequential sparse_group
    tesla trace_accelerated trace_primal_dual tree"""

MOVED = {
    **{f"toolbox.{name}": f"toolbox.engine.{name}" for name in _ENGINE.split()},
    **{f"toolbox.{name}": f"toolbox.solvers.{name}" for name in _SOLVERS.split()},
    "toolbox.ball_kernels": "toolbox.kernels.ball",
    "toolbox.fused_kernels": "toolbox.kernels.fused",
    "toolbox.group_kernels": "toolbox.kernels.groups",
    "toolbox.order_kernels": "toolbox.kernels.order",
    "toolbox.overlapping_kernel": "toolbox.kernels.overlapping",
    "toolbox.tree_kernels": "toolbox.kernels.tree",
    "selection.consensus": "toolbox.selection.stability",
    "selection.routines": "toolbox.selection.validation",
}


class _Forwarder:
    """An import finder, and its own loader."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_moved = name.startswith("slep.") and name.removeprefix("slep.") in MOVED
        return ModuleSpec(name, self) if is_moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # An import gives whatever stands under its name once this has run.
        name = module.__name__
        sys.modules[name] = import_module(f"slep.{MOVED[name.removeprefix('slep.')]}")


def forward_moved_modules() -> None:
    sys.meta_path.append(_Forwarder())
