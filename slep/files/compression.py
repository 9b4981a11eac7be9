"""Files that gzip, bzip2, xz or zip has packed."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from slep._core import limits
from slep.files import guards
from slep.files.messages import listed


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files of its own.
        files = [f for f in archive.infolist() if not f.is_dir() and "/." not in f"/{f.filename}"]
        if len(files) != 1:
            raise ValueError(f"it must hold one file, and has {listed(f.filename for f in files)}")
        limits.check_fits(COPIES * files[0].file_size, "it")
        return archive.open(files[0])


OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}
# What was unpacked stays in memory while it is parsed, which takes twice as much again.
COPIES = 3
_BLOCK_BYTES = 2**24
_START_BYTES = 4096


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in OPENERS


def start_of(path: Path) -> tuple[str, bytes]:
    """The extension and the first bytes of a file, or of the file that is packed in it."""
    suffix = path.suffix.lower()
    if suffix not in OPENERS:
        with path.open("rb") as file:
            return suffix, file.read(_START_BYTES)
    with guards.reading(path, f"a {suffix} file"), OPENERS[suffix](path) as file:
        name = file.name if suffix == ".zip" else path.stem
        return Path(name).suffix.lower(), file.read(_START_BYTES)


def content_of(path: Path, suffix: str | None = None) -> bytes:
    """All of a file, unpacked as its extension or `suffix` says.

    Only zip declares the size reliably, so the others are given up when they pass the limit.
    """
    suffix = path.suffix.lower() if suffix is None else suffix
    if suffix not in OPENERS:
        limits.check_fits(COPIES * path.stat().st_size, str(path))
        return path.read_bytes()
    content, most = io.BytesIO(), limits.memory() / COPIES
    with guards.reading(path, f"a {suffix} file"), OPENERS[suffix](path) as file:
        while content.tell() <= most and content.write(file.read(_BLOCK_BYTES)):
            pass
    limits.check_fits(COPIES * content.tell(), f"the start of {path} alone")
    return content.getvalue()


class Unpacked(io.BytesIO):
    """A file's content, for a reader whose messages print what it was given."""

    def __init__(self, path: Path) -> None:
        super().__init__(content_of(path))
        self._path = path

    def __str__(self) -> str:
        return str(self._path)
