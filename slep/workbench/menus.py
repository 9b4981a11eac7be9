"""The menus, the tool bar and the shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton

from slep.jobs import saving
from slep.workbench.widgets import having

if TYPE_CHECKING:
    from slep.workbench.window import Window


class Menus:
    """`actions` has each action under its text, without the & and the trailing dots."""

    def __init__(self, window: "Window") -> None:
        self._window, self.actions = window, dict[str, QAction]()
        bar, files, add = window.menuBar(), window.files, self._add
        file = bar.addMenu("&File")
        add(file, "&Open…", files.ask_to_open, "Ctrl+O")
        add(file, "Open &with options…", partial(files.ask_to_open, True), "Ctrl+Shift+O")
        add(file, "&Demo", files.open_demo, "Ctrl+D")
        add(file, "Ra&ndom data…", files.ask_for_random_data, "Ctrl+N")
        file.addSeparator()
        add(file, "&Report…", partial(window.export_run, saving.PAGES), "Ctrl+P")
        export = file.addMenu("&Export")
        add(export, "&Results as .mat…", partial(window.export_run, saving.VARIABLES), "Ctrl+S")
        add(export, "&Table as .csv…", partial(window.export_run, saving.TABLES), "Ctrl+E")
        add(export, "&Figure…", partial(window.export_run, saving.PICTURES))
        add(export, "&Model…", partial(window.export_run, saving.MODELS))
        window.workspace.tree.addAction(add(export, "Selected &variable…", window.export_variable))
        file.addSeparator()
        add(file, "&Quit", window.close, "Ctrl+Q", "Ctrl+W")
        edit = bar.addMenu("&Edit")
        add(edit, "&Copy as code…", window.show_code, "Ctrl+Shift+C")
        remove = add(edit, "&Remove from workspace", window.workspace.remove, "Del")
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        window.workspace.tree.addAction(remove)
        view = bar.addMenu("&View")
        add(view, "&Workspace", window.workspace.tree.setFocus, "Ctrl+1")
        add(view, "R&uns", window.runs.tree.setFocus, "Ctrl+2")
        add(view, "&Task", window.setup.task.setFocus, "Ctrl+3")
        add(view, "&Result or variable", window.focus_view, "Ctrl+4")
        run = bar.addMenu("&Run")
        window.setup.button.clicked.connect(add(run, "&Run", window.run, "Ctrl+R", "F5").trigger)
        add(run, "&Cancel", window.cancel, "Esc")
        add(bar.addMenu("&Help"), "&About", window.show_about, "F1")
        self._add_tool_bar(export)

    def _add(self, menu: QMenu, text: str, act: Callable[[], object], *keys: str) -> QAction:
        action = self.actions[text.replace("&", "").rstrip("…")] = menu.addAction(text)
        action.setShortcuts(list(map(QKeySequence, keys)))
        action.triggered.connect(lambda: act())  # without the argument `checked`
        return action

    def _add_tool_bar(self, export: QMenu) -> None:
        tools = self.tools = self._window.addToolBar("Tools")
        tools.setMovable(False)
        tools.toggleViewAction().setVisible(False)
        tools.addActions([self.actions[name] for name in ("Open", "Demo", "Random data")])
        tools.addSeparator()
        tools.addAction(self.actions["Report"])
        button = having(
            QToolButton(), text="Export ", popupMode=QToolButton.ToolButtonPopupMode.InstantPopup
        )
        button.setMenu(export)
        tools.addWidget(button)
        tools.addAction(self.actions["Copy as code"])

    def refresh(self) -> None:
        """Enable what can be done now."""
        window = self._window
        result, selected = window.result and window.result.run.result, window.workspace.selected()
        possible = dict.fromkeys(
            ["Report", "Results as .mat", "Table as .csv", "Copy as code"], bool(result)
        )
        possible |= {
            "Figure": bool(result and result.figures),
            "Model": bool(result and result.model),
            "Selected variable": bool(selected and selected[1]),
            "Remove from workspace": bool(selected),
            "Run": bool(window.session.sources) and not window.fits.is_busy,
            "Cancel": window.fits.is_busy or window.chores.is_busy,
        }
        for name, is_possible in possible.items():
            self.actions[name].setEnabled(is_possible)
        window.setup.button.setEnabled(possible["Run"])
