"""Start the window, or say why there can be none."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence

from slep._core.exiting import leave
from slep._core.extras import require
from slep.jobs import Job

_LIBRARIES = (
    "On Debian or Ubuntu, run: sudo apt-get install libegl1 libgl1 libglib2.0-0 libdbus-1-3 "
    "libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 "
    "libxcb-xkb1 libxcb-randr0 libxcb-xfixes0"
)
_DISPLAY = (
    "there is no display for a window. Start it on a desktop, connect with ssh -X, or use the "
    "other commands, which slep --help lists"
)
# Each call from Qt into Python waits up to so many seconds for a busy thread; Python's own is 5 ms.
_SWITCH_INTERVAL = 1e-4


def main(
    files: Sequence[str], command_line: Callable[[Job], str], complain: Callable[[str], object]
) -> int:
    """`command_line` gives the command of a job, and `complain` prints an error."""
    require("PySide6", "workbench")
    try:
        from PySide6 import QtCore, QtWidgets
    except ImportError as error:
        raise OSError(f"Qt lacks a system library ({error}). {_LIBRARIES}") from None
    from slep.workbench.garbage import collect_between_tasks
    from slep.workbench.window import Window

    def hear(kind: QtCore.QtMsgType, _: object, text: str) -> None:
        heard.append(text)
        if kind == QtCore.QtMsgType.QtFatalMsg:  # Qt would abort after this call
            complain(_why_no_window(heard))
            leave(1)

    def tell(_: object, error: BaseException, __: object) -> None:
        traceback.print_exception(error)
        window.complain(error)

    heard: list[str] = []
    QtCore.qInstallMessageHandler(hear)
    app = QtWidgets.QApplication(["slep"])
    QtCore.qInstallMessageHandler(None)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    window = Window(command_line)
    collect_between_tasks(window)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    sys.excepthook = tell
    window.show()
    window.files.open(files)
    status = app.exec()
    if threading.active_count() > 1:  # cancelled work
        leave(status)
    return status


def _why_no_window(heard: list[str]) -> str:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not has_display or any("could not connect" in text for text in heard):
        return _DISPLAY
    return f"Qt cannot open a window ({heard[0]}). {_LIBRARIES}"
