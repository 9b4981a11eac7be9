"""Read a file in LIBSVM's format."""

from os import PathLike

import scipy

from slep._core.extras import require
from slep._core.types import Array, MatrixLike
from slep._ext.core.arguments import finite_array


def read_libsvm(path: str | PathLike[str], n: int | None = None) -> tuple[MatrixLike, Array]:
    """The rows, as a CSR matrix, and the responses.

    The file numbers its features from 1 to n. Without n, its feature j is column j, from 0.
    """
    load = require("sklearn.datasets", "libsvm").load_svmlight_file
    try:
        rows, y = load(path, n_features=n, zero_based=n is None)
    except (ValueError, OverflowError) as error:
        limits = "" if n is None else f" from 1 to opts.n = {n}"
        raise ValueError(
            f"{path} must have lines such as '1 3:0.5 7:2', their columns ascending{limits}, with "
            f"LF or CRLF at their ends and no byte-order mark: {error}"
        ) from None
    finite_array(rows.data, str(path))
    return scipy.sparse.csr_array(rows), finite_array(y, str(path))
