"""List what a data file holds.

For a table: each column, with its range or its first fault. Otherwise: each variable.

example:
  slep info data.mat
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from slep.cli import flags
from slep.cli.terminal import count, print_table, printable, with_flags

if TYPE_CHECKING:
    from slep.files import Table

Listing = tuple[str, dict[str, Any]]

OPERANDS = "DATA"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=f"a file: {flags.FORMATS}")
    parser.add_argument(
        "--top", type=flags.natural, default=100, metavar="N", help="lines to print (default: 100)"
    )
    flags.add_layout(parser)


def run(arguments: Namespace) -> None:
    from slep.files import formats

    path = arguments.data
    if formats.is_table(path):
        title, columns = _table(formats.read_table(path, **flags.layout(arguments)), arguments.top)
    else:
        title, columns = _libsvm(path) if formats.format_of(path) == "libsvm" else _variables(path)
    print(printable(title))
    print_table(columns, arguments.top)


def _table(table: "Table", most: int) -> Listing:
    n, identifiers = len(table.names), table.identifiers()
    contents = [
        "sample IDs" if j in identifiers else _content(table, j) for j in range(min(n, most))
    ]
    title = f"{table.source}: {count(len(table), 'row')} of data in {count(n, 'column')}"
    return title, {"column": table.column_numbers, "name": table.names, "holds": contents}


def _content(table: "Table", j: int) -> str:
    import numpy as np

    from slep.files.messages import listed

    try:
        if table.is_text(j):
            return f"words: {listed(sorted(set(table.text(j, missing=True))), 5)}"
        values = table.numbers([j], missing=True)
    except ValueError as fault:
        return with_flags(fault).removeprefix(f"{table.source}, ")
    present = values[~np.isnan(values)]
    if not present.size:
        return "nothing"
    missing = f", {values.size - present.size:,} missing" * (present.size < values.size)
    return f"numbers from {present.min():.6g} to {present.max():.6g}{missing}"


def _variables(path: str) -> Listing:
    from slep.files import list_variables

    found = list_variables(path)
    return f"{path}: {count(len(found), 'variable')}", {
        "name": list(found),
        "size": [" x ".join(map(str, variable.shape)) or "1" for variable in found.values()],
        "kind": [variable.kind for variable in found.values()],
    }


def _libsvm(path: str) -> Listing:
    import numpy as np

    from slep.files.formats import libsvm_variables
    from slep.files.messages import listed

    found = libsvm_variables(path)
    A, values = found["A"], (f"{value:g}" for value in np.unique(found["y"]))
    return f"{path}: LIBSVM, {count(A.shape[0], 'sample')}", {
        "name": ["A", "y"],
        "size": [f"{A.shape[0]} x {A.shape[1]}", str(A.shape[0])],
        "holds": [f"{A.nnz:,} entries", f"the values {listed(values, 5)}"],
    }
