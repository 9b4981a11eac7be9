"""Replace a file whole or not at all."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FilePath = str | os.PathLike[str]

# These end a process without an exception, so that no `finally` runs. Windows has no SIGHUP.
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_drafts: set[Path] = set()


def check_writable(path: FilePath) -> None:
    """Raise the OSError that `replacing` would, before the work is done."""
    with _draft_beside(path):
        pass


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """A draft that takes the place of `path` if all goes well, and is removed if not."""
    target = Path(os.path.realpath(path))
    with _draft_beside(path) as draft:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        os.replace(draft, target)


@contextmanager
def _draft_beside(path: FilePath) -> Iterator[Path]:
    """A new, empty file with the extension of `path`."""
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError(f"{path} cannot be written: it is read-only, or not a file")
    draft = target.with_name(f".slep-{secrets.token_hex(6)}{Path(path).suffix}")
    with _removed_at_the_end(draft):
        try:
            draft.touch(exist_ok=False)
        except OSError as error:
            reason = error.strerror
            raise OSError(f"{path} cannot be written in {target.parent}: {reason}") from None
        yield draft


@contextmanager
def _removed_at_the_end(draft: Path) -> Iterator[None]:
    """A program's own signal handlers stay as they are; only the main thread may set one."""
    is_main = threading.current_thread() is threading.main_thread()
    taken = [
        number for number in _ENDINGS if is_main and signal.getsignal(number) == signal.SIG_DFL
    ]
    try:
        _drafts.add(draft)
        for number in taken:
            signal.signal(number, _end_without_drafts)
        yield
    finally:
        _remove(draft)
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _remove(draft: Path) -> None:
    if os.path.exists(draft):  # missing_ok would still raise on a read-only disk
        draft.unlink()
    _drafts.discard(draft)


def _end_without_drafts(number: int, _frame: object) -> None:
    try:
        for draft in list(_drafts):
            _remove(draft)
    finally:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
