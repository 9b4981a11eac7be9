"""Schedule garbage collection, which stops all threads and is slow with a wide table."""

import gc

from PySide6.QtCore import QTimer

from slep.workbench.window import Window

_MILLISECONDS_FOR_NEW_OBJECTS, _MILLISECONDS_FOR_ALL = 100, 30_000


def collect_between_tasks(window: Window) -> None:
    """Search the new objects often, and all only some time after the last task."""
    gc.disable()
    gc.freeze()
    often = QTimer(window, interval=_MILLISECONDS_FOR_NEW_OBJECTS)
    often.timeout.connect(lambda: gc.collect(0))
    often.start()
    later = QTimer(window, interval=_MILLISECONDS_FOR_ALL, singleShot=True)
    later.timeout.connect(lambda: window.fits.is_busy or window.chores.is_busy or gc.collect())
    for tasks in (window.fits, window.chores):
        tasks.changed.connect(later.start)
