"""A dialog to choose several of up to 100,000 names."""

from PySide6.QtCore import QSortFilterProxyModel, QStringListModel, Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListView, QVBoxLayout, QWidget

from slep.workbench.widgets import having, label, laid_out, ok_and_cancel


class Picker(QDialog):
    """What is chosen stays so while the filter hides it."""

    def __init__(self, parent: QWidget, title: str, names: list[str], chosen: list[str]) -> None:
        super().__init__(parent)
        having(self, windowTitle=title)
        self._all, self._chosen = names, dict.fromkeys(chosen)
        self._shown = QSortFilterProxyModel(self)
        self._shown.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._shown.setSourceModel(QStringListModel(names, self))
        self.search = having(QLineEdit(), placeholderText="Filter", accessibleName="Filter")
        self.list = having(QListView(), uniformItemSizes=True, accessibleName=title)
        self.list.setModel(self._shown)
        self.list.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._select()
        self.search.textChanged.connect(self._filter)
        buttons = ok_and_cancel(self)
        hint = label("Click or drag to choose names. Ctrl+A takes all that are shown.")
        laid_out(QVBoxLayout(self), hint, self.search, self.list, buttons)
        self.resize(360, 440)

    def chosen(self) -> list[str]:
        now = [index.data() for index in self.list.selectionModel().selectedIndexes()]
        return list(dict.fromkeys([*self._chosen, *now]))

    def _filter(self, text: str) -> None:
        self._chosen = dict.fromkeys(self.chosen())
        self.list.clearSelection()
        self._shown.setFilterFixedString(text)
        self._select()

    def _select(self) -> None:
        """Move the chosen names that are in view into the selection."""
        selection, source = self.list.selectionModel(), self._shown.sourceModel()
        for row in [row for row, name in enumerate(self._all) if name in self._chosen]:
            if (index := self._shown.mapFromSource(source.index(row, 0))).isValid():
                selection.select(index, selection.SelectionFlag.Select)
                self._chosen.pop(self._all[row], None)
