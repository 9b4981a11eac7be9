"""List the variables of a .mat file up to v7, MATLAB's objects included."""

import io
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import scipy

Header = tuple[str, tuple[int, ...], str]  # a variable's name, shape and class

# The format's codes of a compressed element, and of the class that all newer objects have.
_COMPRESSED, _OPAQUE = 15, 17
_HEADER_BYTES = 4096  # enough for a variable's class, shape and name


def whos(file: Any) -> list[Header]:
    """List the variables of a path or a stream. SciPy's stubs allow only a path."""
    return list(scipy.io.whosmat(file, chars_as_strings=False))


def headers(path: Path) -> Iterator[Header]:
    """SciPy's listing fails at an object, which has no shape, so it gets one variable at a time."""
    with path.open("rb") as file:
        preamble = file.read(128)
        order = "<" if preamble.endswith(b"IM") else ">"
        while tag := file.read(8):
            kind, size = struct.unpack(order + "2I", tag)
            content = start = file.read(min(size, _HEADER_BYTES))
            file.seek(size - len(start), io.SEEK_CUR)
            if kind == _COMPRESSED:
                content = zlib.decompressobj().decompress(start, _HEADER_BYTES)[8:]
            parts = _elements(content, order)
            if struct.unpack_from(order + "I", next(parts))[0] & 0xFF == _OPAQUE:
                name, _, of_class = (next(parts).decode() for _ in range(3))
                yield name, (), f"{of_class} object"
            else:
                yield from whos(io.BytesIO(preamble + tag + start))


def _elements(content: bytes, order: str) -> Iterator[bytes]:
    """Each has a type, a size and data, padded to 8 bytes. Short ones pack the first two in 4."""
    while True:
        kind, size = struct.unpack_from(order + "2I", content)
        first, size = (4, kind >> 16) if kind >> 16 else (8, size)
        yield content[first : first + size]
        content = content[first + size + -(first + size) % 8 :]
