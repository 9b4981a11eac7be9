"""Remake the pictures of workbench.md. It needs no display."""

import os
import runpy
from pathlib import Path

from PIL import ImageQt
from PySide6.QtWidgets import QApplication

from slep.cli.lines import command_line
from slep.workbench.window import Window

DOCS = Path(__file__).parent
User = runpy.run_path(str(DOCS.parent / "tests" / "desk.py"))["User"]


def save(user, widget, path):
    user.wait()
    user.window.result.figure.canvas.draw()
    ImageQt.fromqpixmap(widget.grab()).convert("RGB").quantize(128).save(path, optimize=True)


def make(folder):
    window = Window(command_line)
    window.resize(1200, 660)
    user = User(window)
    user.click("Demo")
    user.run()
    save(user, window, folder / "workbench-validation.png")
    user.click("Random data")
    user.fill(truth="group", classes=True)
    user.click("OK")
    user.run(solver="glLogisticR")
    user.click("Path")
    user.fill(opts_q="two")
    save(user, window, folder / "workbench-solver.png")
    user.click("Copy as code")
    user.dialog.resize(720, 200)
    save(user, user.dialog, folder / "workbench-code.png")
    user.click("Close")
    window.session.runs.clear()
    window.close()


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication()
    make(DOCS / "pictures")
