"""Tables that make a cell only when it comes into view."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from slep._core.sparse import is_sparse
from slep.files import Table
from slep.jobs.result import Columns
from slep.jobs.wording import shown
from slep.workbench.sources import Variable, brief
from slep.workbench.widgets import having, tooltip

Index = QModelIndex | QPersistentModelIndex
# As numbers, since each cell is asked for seven roles and a look-up of Qt's names is slow.
_TEXT, _TIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ABSENT = ("nan", "<NA>", "NaT", "None")


class Grid(QAbstractTableModel):
    def __init__(
        self, rows: int, headers: Sequence[object], cell: Callable[[int, int], Any]
    ) -> None:
        super().__init__()
        self._rows, self._headers, self._cell = rows, headers, cell

    def rowCount(self, parent: Index | None = None) -> int:
        return self._rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headers)

    def data(self, index: Index, role: int = _TEXT) -> object:
        if role not in (_TEXT, _TIP, _ALIGNMENT):
            return None
        value = self._cell(index.row(), index.column())
        if role == _ALIGNMENT:
            return None if isinstance(value, str) else _RIGHT
        if role == _TIP:
            return tooltip(str(value)[:500])
        if isinstance(value, str):
            return shown(value[:200])
        return "" if str(value) in _ABSENT else shown(value)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> object:
        if role not in (_TEXT, _TIP):
            return None
        is_across = orientation == Qt.Orientation.Horizontal
        text = str(self._headers[section] if is_across else section + 1)
        return text if role == _TEXT else tooltip(text)


class SortedGrid(Grid):
    def __init__(self, columns: Columns) -> None:
        self._columns = list(columns.values())
        self._order = np.arange(max(map(len, self._columns), default=0))
        super().__init__(
            len(self._order), list(columns), lambda i, j: self._columns[j][self._order[i]]
        )

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if not 0 <= column < len(self._columns):
            return
        keys = self._columns[column]
        if keys.dtype == object:  # numbers with empty cells, or words
            try:
                keys = np.where(keys == "", np.nan, keys).astype(float)
            except ValueError:
                keys = np.char.lower(keys.astype(str))
        self.layoutAboutToBeChanged.emit()
        if order == Qt.SortOrder.AscendingOrder:
            self._order = np.argsort(keys, kind="stable")
        elif keys.dtype.kind == "f":  # so that empty cells stay last
            self._order = np.argsort(-keys, kind="stable")
        else:
            self._order = np.argsort(keys, kind="stable")[::-1]
        self.layoutChanged.emit()


def grid_of(variable: Variable) -> Grid:
    value = variable.value
    if isinstance(value, Table):
        column = cache(lambda j: value.column(j).array)
        return Grid(len(value), value.names, lambda i, j: column(j)[i])
    if variable.kind == "struct":
        rows = [(name, brief(entry)) for name, entry in value.items()]
        return Grid(len(rows), ["field", "value"], lambda i, j: rows[i][j])
    if isinstance(value, dict):
        return SortedGrid(value)
    if is_sparse(value):
        return Grid(value.shape[0], range(1, value.shape[1] + 1), lambda i, j: value[i, j].item())
    if isinstance(value, np.ndarray):  # further axes follow each other, as in MATLAB's value(:, :)
        array = value.reshape(-1, 1) if value.ndim < 2 else value
        sides, headers = array.shape[1:], range(1, np.prod(array.shape[1:]) + 1)
        return Grid(
            len(array), headers, lambda i, j: array[i][np.unravel_index(j, sides, "F")].item()
        )
    entries = value if isinstance(value, list) else [value]
    return Grid(len(entries), ["value"], lambda i, _: brief(entries[i]))


class GridView(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        having(self, accessibleName=name, alternatingRowColors=True, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setResizeContentsPrecision(20)
        # A header that marks the selected columns would ask each of them whether it is one.
        header.setHighlightSections(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)

    def display(self, grid: Grid) -> None:
        """The first columns get the width of their contents."""
        self._grid = grid  # Qt does not own it
        self.setModel(grid)
        for j in range(min(grid.columnCount(), 8)):
            wanted = max(self.sizeHintForColumn(j), self.horizontalHeader().sectionSizeHint(j))
            self.setColumnWidth(j, min(max(wanted + 8, 80), 260))
