"""A user of the workbench, who has only a mouse and a keyboard."""

import os
import time

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QTabBar,
)

from slep.workbench.fields import Field

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def plain(text):
    return text.replace("&", "").strip("… ")


class User:
    def __init__(self, window):
        self.window, self.clicks = window, 0
        window.show()
        self.activate()

    def activate(self):
        self.window.activateWindow()
        QApplication.processEvents()
        QTest.qWaitForWindowActive(self.window)

    def until(self, condition):
        end = time.monotonic() + 120
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
            assert time.monotonic() < end
            time.sleep(0.005)

    def wait(self):
        self.until(lambda: not (self.window.fits.is_busy or self.window.chores.is_busy))
        QApplication.processEvents()

    @property
    def dialog(self):
        """The one in front, or None."""
        shown = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return shown[-1] if shown else None

    @property
    def message(self):
        return self.window.banner.text.text() if self.window.banner.isVisible() else ""

    @property
    def result(self):
        return self.window.result.run.result

    def click_at(self, widget, place=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.clicks += 1
        QTest.mouseClick(widget, LEFT, NO_KEYS, place or QPoint(8, widget.height() // 2))

    def click(self, text, waits=True):
        """A button or a tab, in the dialog if there is one."""
        top = self.dialog or self.window
        for bar in filter(QTabBar.isVisible, top.findChildren(QTabBar)):
            if text in (titles := list(map(bar.tabText, range(bar.count())))):
                self.click_at(bar, bar.tabRect(titles.index(text)).center())
                break
        else:
            buttons = top.findChildren(QAbstractButton)
            (button,) = (b for b in buttons if b.isVisible() and plain(b.text()).startswith(text))
            self.click_at(button)
        if waits:
            self.wait()

    def menu(self, text):
        (menu, action) = next(
            (menu, action)
            for menu in self.window.menuBar().findChildren(QMenu)
            for action in menu.actions()
            if plain(action.text()) == text
        )
        assert action.isEnabled()
        menu.popup(self.window.pos())
        self.click_at(menu, menu.actionGeometry(action).center())
        self.wait()

    def press(self, keys):
        self.activate()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.wait()

    def write(self, line, text):
        """QTest has keys only for ASCII."""
        line.selectAll()
        line.insert(text)

    def name_file(self, path, button="Save"):
        self.write(self.dialog.findChild(QLineEdit, "fileNameEdit"), os.path.relpath(path))
        self.click(button)

    def open(self, path):
        self.click("Open")
        self.name_file(path, "Open")

    def export(self, entry, path):
        self.menu(entry)
        self.name_file(path)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS)
            QApplication.sendEvent(self.window, event)
            assert event.isAccepted()
        self.wait()

    def field(self, name):
        top = self.dialog or self.window
        if not any(f.isVisible() for f in top.findChildren(Field, name)):
            self.click("More settings")
        (field,) = (field for field in top.findChildren(Field, name) if field.isVisible())
        return field

    def choose(self, menu, text):
        row = menu.findText(text)
        assert row >= 0, text
        menu.showPopup()
        view = menu.view()
        view.setCurrentIndex(view.model().index(row, 0))
        QTest.keyClick(view, Qt.Key.Key_Return)

    def fill(self, task=None, **texts):
        """opts_tol stands for opts.tol. Naming a solver first turns to SLEP's solvers."""
        if task:
            self.choose(self.window.setup.task, task)
        if "solver" in texts and self.window.setup.solver.isVisible():
            self.click("SLEP's solver")
        for name, text in texts.items():
            editor = self.field(name.replace("opts_", "opts.")).editor
            if isinstance(editor, QCheckBox):
                self.click_at(editor)
            elif isinstance(editor, QComboBox) and not editor.isEditable():
                self.choose(editor, text)
            else:
                self.write(
                    editor.lineEdit() if isinstance(editor, QComboBox) else editor, str(text)
                )

    def run(self, task=None, **texts):
        """It must succeed."""
        self.fill(task, **texts)
        count = len(self.window.session.runs)
        self.click("Run")
        assert len(self.window.session.runs) == count + 1, (self.message, self.faults)
        return self.result

    @property
    def faults(self):
        """The hints of the fields that are marked."""
        fields, errors = self.window.setup.form.fields, self.window.setup.draft.errors
        return {name: fields[name].hint.text() for name in errors if name}

    def select(self, tree, text):
        flags = Qt.MatchFlag.MatchStartsWith | Qt.MatchFlag.MatchRecursive
        item = tree.findItems(text, flags | Qt.MatchFlag.MatchCaseSensitive)[-1]
        tree.scrollToItem(item)
        self.click_at(tree.viewport(), tree.visualItemRect(item).center())
        self.wait()


def lines(tree):
    items = tree.findItems("*", Qt.MatchFlag.MatchWildcard | Qt.MatchFlag.MatchRecursive)
    return [[item.text(j) for j in range(tree.columnCount())] for item in items]


def cells(view, j):
    return [view.model().index(i, j).data() for i in range(view.model().rowCount())]
