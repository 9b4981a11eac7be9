"""Run-time dispatch: load the vectorised loops from the folder that suits this processor.

NumPy detects the processor, so ``NPY_DISABLE_CPU_FEATURES`` lowers the level here too.
"""

import os
from collections.abc import Mapping
from importlib import import_module
from importlib.machinery import PathFinder

import numpy as np

# What each level needs, beyond those before it. X86_V3 and X86_V4 are known from NumPy 2.4.
_FEATURES = {"avx2": ("AVX2", "FMA3", "X86_V3"), "avx512": ("AVX512_SKX", "X86_V4")}


def _processor() -> Mapping[str, bool]:
    """``np.show_config`` lists only what NumPy has loops for, which on Windows ends at AVX2."""
    core = "numpy.core" if np.__version__.startswith("1.") else "numpy._core"
    return import_module(f"{core}._multiarray_umath").__cpu_features__


def _best_level(folder: str) -> str:
    has, best = _processor(), "baseline"
    for level, names in _FEATURES.items():
        known = [has[name] for name in names if name in has]
        is_built = PathFinder.find_spec("vectors", [os.path.join(folder, level)])
        if not (known and all(known) and is_built):
            break
        best = level
    return best


LEVEL = _best_level(__path__[0])
__path__ = [os.path.join(__path__[0], LEVEL)]
