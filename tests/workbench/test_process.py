"""The command as a process of its own, and the script of the manual."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

# Presses Run on a job of hours, and closes the window once the fits have begun.
CLOSING = """
from PySide6.QtCore import QTimer
from desk import User
from slep.workbench import window

class Used(window.Window):
    def show(self):
        if not self.isVisible():
            super().show()
            QTimer.singleShot(0, self.use)

    def use(self):
        user = User(self)
        user.wait()
        user.fill("Stability selection", runs=10**7)
        user.click("Run", waits=False)
        user.until(lambda: "of 10,000,000 fits" in self.fits.text.text())
        self.close()
        print(user.dialog.text())
        user.click("Discard", waits=False)

window.Window = Used
"""


def workbench(before, *files, **changes):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    script = f"import sys; sys.path[:] = {sys.path!r}\n{before}\nimport slep.__main__"
    command = [sys.executable, "-c", script, "workbench", *files]
    return subprocess.run(
        command, env=environment | changes, capture_output=True, text=True, timeout=120
    )


def test_closing_during_a_run_asks_and_then_ends_cleanly(csv, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    done = workbench(CLOSING, csv, QT_QPA_PLATFORM="offscreen", TMPDIR=str(temporary))
    assert (done.returncode, done.stdout) == (0, "Close, and lose the work in progress?\n"), (
        done.stderr
    )
    assert not list(temporary.glob("slep-*"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("before", "changes", "advice"),
    [
        ("", {}, "there is no display"),
        ("", {"DISPLAY": "any", "QT_QPA_PLATFORM": "absent"}, "apt-get install"),
        ("sys.modules['PySide6.QtWidgets'] = None", {}, "apt-get install"),
        ("sys.modules['PySide6'] = None", {}, '[workbench]"'),
    ],
)
def test_without_a_window_it_says_what_to_do(before, changes, advice):
    done = workbench(before, **changes)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert advice in line


def test_the_script_remakes_each_picture_of_the_manual(qapp, tmp_path):
    docs = Path(__file__).parents[2] / "docs"
    runpy.run_path(str(docs / "make_pictures.py"))["make"](tmp_path)
    assert set(os.listdir(tmp_path)) == set(os.listdir(docs / "pictures"))
