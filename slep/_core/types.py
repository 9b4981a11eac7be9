"""The type names that the package shares."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["Array", "ArrayLike", "Indices", "LabelArray", "MatrixLike", "OptsLike", "PerSample"]

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
# Numbers, words or objects.
LabelArray: TypeAlias = NDArray[Any]

# An array, a SciPy sparse matrix or a LinearOperator, which share no base class.
MatrixLike: TypeAlias = Any
# One entry or row per sample; for several tasks, a list of such arrays.
PerSample: TypeAlias = ArrayLike | Sequence[ArrayLike]
# A mapping, an object with attributes, a struct from scipy.io.loadmat, None or [].
OptsLike: TypeAlias = Any
