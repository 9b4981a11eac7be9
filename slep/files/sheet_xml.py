"""What calamine does not tell about a sheet of an .xlsx file, from the sheet's XML."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree

from slep._core import limits
from slep._core.limits import check_fits
from slep.files.guards import reading

KIND = "an Excel workbook"
_BYTES_PER_CELL, _PIECE_BYTES = 64, 2**20
_ROW = re.compile(rb'row r="(\d+)"')
# A cell that has only a format is closed at once.
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>\s*<(?!/)')
_FORMULA_ALONE = re.compile(rb"</f>\s*(<v ?/>|<v></v>)?\s*</c>")


def check_unpacked_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with reading(path, KIND), zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        check_fits(4 * size, f"{path}, unpacked,")


def of_sheets(path: Path, names: list[str]) -> Iterator[tuple[str, list[bytes]]]:
    """The name and the pieces of the XML of each of these sheets. An .xls file has none."""
    if not zipfile.is_zipfile(path):
        return
    with reading(path, KIND), zipfile.ZipFile(path) as archive:
        parts = {PurePosixPath(name).name.lower(): name for name in archive.namelist()}
        links = ElementTree.fromstring(archive.read(parts["workbook.xml.rels"]))
        targets = {link.get("Id"): link.get("Target", "").lstrip("/").lower() for link in links}
        book = ElementTree.fromstring(archive.read(parts["workbook.xml"]))
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            if (name := sheet.get("name", "")) in names:
                target = next(targets[v] for key, v in sheet.items() if key.endswith("}id"))
                for part in archive.namelist():
                    if part.lower().endswith(target):
                        with archive.open(part) as file:
                            yield name, list(_pieces(file))


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    """The XML in pieces of whole rows. One search of a whole sheet would block other threads."""
    waiting: list[bytes] = []
    while block := file.read(_PIECE_BYTES):
        rows, end, rest = block.rpartition(b"row>")
        if end:
            yield b"".join([*waiting, rows, end])
            waiting.clear()
        waiting.append(rest)
    yield b"".join(waiting)


def check_extent(pieces: list[bytes], source: str) -> None:
    """calamine fills the rectangle up to the farthest value, and aborts if it has no room."""
    height = max((int(row) for xml in pieces for row in _ROW.findall(xml)), default=0)
    if _BYTES_PER_CELL * height * _column(b"ZZZ") <= limits.memory():
        return  # no column can be too far right, so spare the search
    height, letters = 0, b"A"
    for filled in filter(None, map(_FILLED_CELL.findall, pieces)):
        height = max(height, *(int(row) for _, row in filled))
        letters = max(letters, *{own for own, _ in filled}, key=_column)
    what = f"{source}, whose cells reach row {height:,} and column {letters.decode()},"
    check_fits(_BYTES_PER_CELL * height * _column(letters), what)


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**i for i, letter in enumerate(reversed(letters)))


def lacks_values(xml: bytes) -> bool:
    """Whether a formula was saved uncomputed. One that gave empty text has the type str."""
    return any(
        b't="str"' not in xml[xml.rfind(b"<c ", 0, found.start()) : found.start()]
        for found in _FORMULA_ALONE.finditer(xml)
    )
