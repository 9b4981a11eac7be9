"""The elements that a .mat file up to v7 is made of, and a check that they fit together.

SciPy trusts their types and sizes. On a damaged file it may crash, or fill the memory.
"""

import math
import struct
import zlib
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import scipy

PREAMBLE_BYTES = 128
HEADER_BYTES = 4096  # enough for a variable's class, shape and name
_BLOCK_BYTES = 2**16
# The format's codes for the types of elements, and for the classes of arrays.
_ARRAY, _COMPRESSED, _DATA = 14, 15, frozenset({*range(1, 8), 9, 12, 13, 16, 17, 18})
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, OPAQUE = 1, 2, 3, 4, 5, 16, 17
_NUMERIC, _COMPLEX_FLAG = range(6, 16), 0x800
DEEPEST = 100
# Blank text, and structs without fields, take memory but no room in the file.
_MOST_UNSTORED_ENTRIES = 1_000_000


class ArrayHeader(NamedTuple):
    code: int  # of its class
    is_complex: bool
    entries: int
    name: str


class Elements:
    """Each has a type, a size and data. Data that is passed over is read only if more follows."""

    def __init__(self, blocks: Iterator[bytes], order: str) -> None:
        self._blocks, self._order, self._buffer, self._at = blocks, order, b"", 0
        self._variable_bytes = 0  # as the outermost array declares

    def _take(self, size: int) -> bytes:
        while self._at + size > len(self._buffer):
            if (block := next(self._blocks, None)) is None:
                raise ValueError("it ends too soon")
            passed = min(self._at, len(self._buffer))
            self._buffer, self._at = self._buffer[passed:] + block, self._at - passed
        self._at += size
        return self._buffer[self._at - size : self._at]

    def _tag(self) -> tuple[int, int]:
        return struct.unpack(self._order + "2I", self._take(8))

    def _data_tag(self) -> tuple[int, int]:
        """The size, and the padding to 8 bytes. Up to 4 bytes of data may lie in the tag."""
        kind, size = self._tag()
        if is_short := kind >> 16:
            kind, size, self._at = kind & 0xFFFF, kind >> 16, self._at - 4
        if kind not in _DATA:
            raise ValueError(f"it has data of the unknown type {kind}")
        if size > (4 if is_short else self._variable_bytes):
            raise ValueError(f"it declares {size:,} bytes of data, and has less room")
        return size, 4 - size if is_short else -size % 8

    def pass_data(self) -> int:
        size, padding = self._data_tag()
        self._at += size + padding
        return size

    def _short_data(self) -> bytes:
        size, padding = self._data_tag()
        if size > HEADER_BYTES:
            raise ValueError(f"it has a shape or a name of {size:,} bytes")
        return self._take(size + padding)[:size]

    def text(self) -> str:
        return self._short_data().decode("latin-1")

    def integers(self) -> tuple[int, ...]:
        if len(data := self._short_data()) < 4:
            raise ValueError("it has an array without a shape")
        return struct.unpack_from(f"{self._order}{len(data) // 4}I", data)

    def array_header(self) -> ArrayHeader | None:
        """None for an empty array that has no header."""
        kind, size = self._tag()
        if kind != _ARRAY:
            raise ValueError("it has fewer arrays than it declares")
        if not size:
            return None
        self._variable_bytes = self._variable_bytes or size
        _, (flags, _) = self._tag(), self._tag()
        entries = 1 if flags & 0xFF == OPAQUE else math.prod(self.integers())
        return ArrayHeader(flags & 0xFF, bool(flags & _COMPLEX_FLAG), entries, self.text())


def stored_variables(path: Path) -> Iterator[tuple[bytes, Elements]]:
    """For each variable, a file that has only the start of it, and its elements."""
    with path.open("rb") as file:
        preamble = file.read(PREAMBLE_BYTES)
        order, start = "<" if preamble.endswith(b"IM") else ">", PREAMBLE_BYTES
        while tag := file.read(8):
            kind, size = struct.unpack(order + "2I", tag.ljust(8, b"\0"))
            alone = preamble + tag + file.read(min(size, HEADER_BYTES))
            file.seek(start + 8 if kind == _COMPRESSED else start)
            plain = iter(partial(file.read, _BLOCK_BYTES), b"")
            yield alone, Elements(_unpacked(file) if kind == _COMPRESSED else plain, order)
            start = file.seek(start + 8 + size)


def _unpacked(file: BinaryIO) -> Iterator[bytes]:
    stream = zlib.decompressobj()
    while not stream.eof:
        packed = stream.unconsumed_tail or file.read(_BLOCK_BYTES)
        if not (block := stream.decompress(packed, _BLOCK_BYTES)) and not packed:
            return
        yield block


def check_variables(path: Path, names: Collection[str]) -> None:
    """Raise a ValueError if SciPy cannot safely read one of these variables."""
    if scipy.io.matlab.matfile_version(str(path))[0] != 1:  # v4 and v7.3 have no elements
        return
    for _, elements in stored_variables(path):
        if (header := elements.array_header()) and header.name in names:
            try:
                _check_array(elements, header, 0)
            except (ValueError, zlib.error) as error:
                raise ValueError(f"the variable {header.name} is damaged: {error}") from None


def _check_array(elements: Elements, header: ArrayHeader, depth: int) -> None:
    if depth > DEEPEST:
        raise ValueError(f"its cells and structs are nested more than {DEEPEST} deep")
    for _ in range(_count_children(elements, header)):
        if child := elements.array_header():
            _check_array(elements, child, depth + 1)


def _count_children(elements: Elements, header: ArrayHeader) -> int:
    """Pass over an array's own data, and tell how many arrays inside it follow."""
    code, is_complex, entries, _ = header
    if code == _CELL:
        return entries
    # These name their classes first.
    for _ in range({_OBJECT: 1, OPAQUE: 2}.get(code, 0)):
        elements.pass_data()
    if code in (_FUNCTION, OPAQUE):
        return 1
    if code in (_STRUCT, _OBJECT):
        name_bytes = sum(elements.integers())
        children = stored = entries * (elements.pass_data() // max(name_bytes, 1))
    elif code == _CHAR:
        children, stored = 0, elements.pass_data()
    elif code == _SPARSE or code in _NUMERIC:
        for _ in range((3 if code == _SPARSE else 1) + is_complex):
            elements.pass_data()
        return 0
    else:
        raise ValueError(f"it has an array of the unknown class {code}")
    if not stored and entries > _MOST_UNSTORED_ENTRIES:
        raise ValueError(f"it declares {entries:,} entries, and has none")
    return children
