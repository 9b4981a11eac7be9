"""List the variables of a .mat file up to v7, MATLAB's objects included."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import scipy

from slep.files.mat_elements import OPAQUE, stored_variables

Header = tuple[str, tuple[int, ...], str]  # a variable's name, shape and class


def whos(file: Any) -> list[Header]:
    """List the variables of a path or a stream. SciPy's stubs allow only a path."""
    return list(scipy.io.whosmat(file, chars_as_strings=False))


def headers(path: Path) -> Iterator[Header]:
    """SciPy's listing fails at an object, which has no shape, so it gets one variable at a time."""
    for alone, elements in stored_variables(path):
        if (header := elements.array_header()) and header.code == OPAQUE:
            _, of_class = elements.text(), elements.text()
            yield header.name, (), f"{of_class} object"
        else:
            yield from whos(io.BytesIO(alone))
