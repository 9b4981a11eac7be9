"""Run-time dispatch: load the vectorised loops from the folder that suits this processor.

NumPy detects the processor, so ``NPY_DISABLE_CPU_FEATURES`` lowers the level here too.
"""

import os
from importlib.machinery import PathFinder

import numpy as np

# NumPy's names for each level; the first is that of NumPy 2.4 and later.
_FEATURES = {"avx512": {"X86_V4", "AVX512_SKX"}, "avx2": {"X86_V3", "AVX2"}}


def _best_level(folder: str) -> str:
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {})
    present = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    for level, names in _FEATURES.items():
        if names & present and PathFinder.find_spec("vectors", [os.path.join(folder, level)]):
            return level
    return "baseline"


LEVEL = _best_level(__path__[0])
__path__ = [os.path.join(__path__[0], LEVEL)]
