"""Replace a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from slep.files.formats import FilePath


def draft_beside(path: FilePath) -> Path:
    """A new, empty file with the extension of `path`, or an OSError if that cannot be written."""
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError(f"{path} cannot be written: it is read-only, or not a file")
    draft = target.with_name(f".slep-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise OSError(f"{path} cannot be written in {target.parent}: {error.strerror}") from None
    return draft


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """A draft that takes the place of `path` if all goes well, and is removed if not."""
    target, draft = Path(os.path.realpath(path)), draft_beside(path)
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
