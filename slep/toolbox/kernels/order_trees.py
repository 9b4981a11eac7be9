"""SLEP's four trees of order constraints, each as the parent of every node (-1 at the root)."""

import numpy as np

from slep._core.types import Indices
from slep._ext.core.arguments import count
from slep._ext.toolbox.tree_records import parents_of_records
from slep.toolbox.engine.options import Options, as_text

# A node takes three numbers at most, so these limits in characters are far above any real file.
FILE_LIMIT = 1_000_000
FILE_LIMIT_PER_NODE = 200


def chain(n: int) -> Indices:
    return np.arange(-1, n - 1)


def binary_tree(n: int) -> Indices:
    return chain(n) >> 1


def star(n: int) -> Indices:
    parents = np.zeros(n, np.intp)
    parents[:1] = -1
    return parents


def read_tree_file(file_name: object, root_number: object, n: int, prefix: str = "") -> Indices:
    """The tree in a file of records ``node count child...``. ``prefix`` leads argument names."""
    path = as_text(file_name, f"{prefix}FileName")
    root = count(root_number, f"{prefix}rootNum", 1)
    if root > n:
        raise ValueError(f"{prefix}rootNum is {root}; it must be a node from 1 to {n}")
    limit = FILE_LIMIT + FILE_LIMIT_PER_NODE * n
    with open(path, encoding="utf-8-sig") as file:
        try:
            text = file.read(limit + 1)
            if len(text) > limit:
                raise ValueError(f"it is longer than the limit of {limit} characters")
            return parents_of_records(np.fromiter(map(int, text.split()), np.intp), n, root - 1)
        except (ValueError, OverflowError) as error:
            raise ValueError(
                f"{prefix}FileName {path!r} is not a tree of {n} nodes: {error!s:.200}. It must "
                "hold records 'node count child...' of whole numbers, separated by white space"
            ) from None


def parents_from(options: Options, n: int) -> Indices:
    """The tree that treeFlag, FileName and rootNum name."""
    flag = options.number("treeFlag", 1)
    if flag not in (1, 2, 3, 4):
        raise ValueError(
            f"opts.treeFlag is {flag:g}; it must be 1 (chain), 2 (binary), 3 (depth 1) or 4 (file)"
        )
    if flag < 4:
        return (chain, binary_tree, star)[int(flag) - 1](n)
    file_name = options.required("FileName", "the file of the tree, since treeFlag is 4")
    root = options.required("rootNum", "the root of the tree in the file, counted from 1")
    return read_tree_file(file_name, root, n, "opts.")
