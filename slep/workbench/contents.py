"""What can be done with a variable off the window's thread: find its non-zeros, and export it."""

import math
import os
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.drafts import replacing
from slep._core.limits import check_fits
from slep._core.missing import missing_in
from slep._core.sparse import densified, is_sparse
from slep._core.types import Array
from slep.files import Table, write_csv, write_mat
from slep.jobs.monitor import Monitor
from slep.jobs.result import Column, Columns, Drawing
from slep.jobs.tables import joined
from slep.workbench.sources import Variable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Along each side of the picture.
_MOST_CELLS = 250


def _matrix(value: Any) -> Any:
    """As MATLAB's value(:, :)."""
    if is_sparse(value):
        return value
    array = np.atleast_1d(value)
    return array.reshape(len(array), math.prod(array.shape[1:]), order="F")


def pattern(value: Any, monitor: Monitor) -> Drawing:
    """Draw the non-zeros. In a table, text counts as non-zero and an empty cell does not."""
    value = value if isinstance(value, Table) else _matrix(value)
    shape = (len(value), len(value.names)) if isinstance(value, Table) else value.shape
    rows, columns = (np.linspace(0, n, min(n, _MOST_CELLS) + 1).astype(int) for n in shape)
    counts = np.zeros((len(rows) - 1, len(columns) - 1))
    for k in range(counts.shape[1]):
        monitor.stop_if_cancelled()
        own = slice(columns[k], columns[k + 1])
        if is_sparse(value):
            found: Any = value[:, own].nonzero()[0]
        else:
            is_table = isinstance(value, Table)
            block = value.cells_of(range(shape[1])[own]) if is_table else value[:, own]
            found = np.where(missing_in(block), 0, block).astype(bool).nonzero()[0]
        counts[:, k] = np.histogram(found, rows)[0]
    shares = counts / np.outer(np.diff(rows), np.diff(columns))
    return Drawing("pattern", partial(_draw, shares, shape, int(counts.sum())))


def _draw(shares: Array, shape: tuple[int, int], count: int, ax: "Axes") -> None:
    m, n = shape
    # The scale starts below 0, so that the least share has a tint.
    image = np.ma.masked_equal(shares, 0)
    extent = (0.5, n + 0.5, m + 0.5, 0.5)
    ax.imshow(
        image, "Blues", vmin=-0.6, vmax=1, extent=extent, aspect="auto", interpolation="nearest"
    )
    ax.spines[:].set_visible(True)
    ax.locator_params(integer=True, min_n_ticks=1)
    ax.set(xlabel="column", ylabel="row")
    ax.set_title(f"{count:,} of {m * n:,} entries are not 0", fontsize="medium")


def export(name: str, variable: Variable, path: str, monitor: Monitor) -> None:
    with replacing(path) as draft:
        _write(name, variable, str(draft))
        monitor.stop_if_cancelled()


def _write(name: str, variable: Variable, path: str) -> None:
    suffix, value = os.path.splitext(path)[1].lower(), variable.value
    if suffix not in (".mat", ".csv", ".tsv") or value is None:
        raise ValueError(f"{name} cannot be written as {suffix}; use a .mat, .csv or .tsv file")
    if suffix != ".mat":
        write_csv(path, _columns(name, variable))
    elif isinstance(value, Table):
        A = value.values(range(len(value.names)), True, "", "export it as .csv instead")
        write_mat(path, {"A": A, "feature_names": value.names})
    elif variable.kind in ("model", "genotypes", "gene sets"):
        write_mat(path, {key.replace(" ", "_"): column for key, column in value.items()})
    else:
        is_valid = name.isascii() and name.isidentifier() and name[0] != "_"
        write_mat(path, {name if is_valid else "A": _with_cells(value)})


def _with_cells(value: Any) -> Any:
    """A list of arrays would become one array."""
    if isinstance(value, dict):
        return {name: _with_cells(entry) for name, entry in value.items()}
    return np.fromiter(map(_with_cells, value), object) if isinstance(value, list) else value


def _cells(table: Table, j: int, is_id: bool) -> Column:
    """Numbers as a job reads them, since a negative one that stayed text would be escaped."""
    if not is_id:
        if table.column(j).dtype.kind in "iub":
            return table.column(j).to_numpy()
        with suppress(ValueError):
            values = table.values([j], missing=True)[:, 0]
            return np.where(np.isnan(values), "", values.astype(object))
    return np.array(table.text(j, missing=True), object)


def _columns(name: str, variable: Variable) -> Columns:
    value = variable.value
    if isinstance(value, Table):
        ids = set(value.identifiers())
        return joined(
            {}, value.names, (_cells(value, j, j in ids) for j in range(len(value.names)))
        )
    if variable.kind in ("struct", "cell"):
        raise ValueError(f"{name} is a {variable.kind}, which only a .mat file can hold")
    if isinstance(value, dict):
        return value
    matrix = _matrix(value)
    check_fits(8 * matrix.shape[0] * matrix.shape[1], f"{name} as a table")
    headers = [name] if matrix.shape[1] == 1 else [f"{name}{j + 1}" for j in range(matrix.shape[1])]
    return dict(zip(headers, densified(matrix).T, strict=True))
