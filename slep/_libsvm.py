"""Read a file in LIBSVM's format."""

import io
from os import PathLike
from pathlib import Path

import scipy

from slep._ext.arguments import finite_array
from slep._extras import require
from slep._types import Array, MatrixLike


def read_libsvm(path: str | PathLike[str], n: int | None = None) -> tuple[MatrixLike, Array]:
    """The rows, as a CSR matrix, and the responses.

    The file numbers its features from 1 to n. Without n, its feature j is column j, from 0.
    """
    load = require("sklearn.datasets", "libsvm").load_svmlight_file
    try:
        text = io.BytesIO(Path(path).read_text(encoding="utf-8-sig").encode())
        rows, y = load(text, n_features=n, zero_based=n is None)
    except (ValueError, OverflowError) as error:
        limits = "" if n is None else f" from 1 to opts.n = {n}"
        raise ValueError(
            f"{path} must be UTF-8 text with lines such as '1 3:0.5 7:2', their columns "
            f"ascending{limits}: {error}"
        ) from None
    finite_array(rows.data, str(path))
    return scipy.sparse.csr_array(rows), finite_array(y, str(path))
