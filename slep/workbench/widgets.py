"""Small widgets in which text stays text. Qt would take "<b>" in a name for HTML."""

import html
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QSizePolicy,
    QTabBar,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

RED, AMBER, GREEN = QColor("#e5484d"), QColor("#f5a524"), QColor("#30a46c")
WHITE = QColor("white")  # mixed into a box to tick, which in a dark theme would hardly show

Part = TypeVar("Part", bound=QObject)


def having(part: Part, **properties: object) -> Part:
    """Qt's constructors take these too, but their type stubs know only those of their own class."""
    for name, value in properties.items():
        part.setProperty(name, value)
    return part


def label(text: str = "", *, bold: bool = False, wraps: bool = True) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    if wraps:  # or a long path would widen the window
        policy = widget.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        widget.setSizePolicy(policy)
    font = widget.font()
    font.setBold(bold)
    widget.setFont(font)
    return widget


def tooltip(text: str) -> str:
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def tint(
    widget: QWidget, role: QPalette.ColorRole, colour: QColor | None, share: float = 0
) -> None:
    """Mix a colour into the theme's own, so that it suits a light and a dark one."""
    palette = QPalette()
    if colour is not None:
        pairs = zip(palette.color(role).getRgb(), colour.getRgb(), strict=True)  # type: ignore[call-overload]
        palette.setColor(role, QColor(*(round(own + share * (new - own)) for own, new in pairs)))
    widget.setPalette(palette)


def laid_out(layout: QBoxLayout, *parts: QWidget | QLayout, grows: object = None) -> QBoxLayout:
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part, int(part is grows))
        else:
            layout.addLayout(part, int(part is grows))
    return layout


def column(*parts: QWidget | QLayout, grows: object = None) -> QWidget:
    widget = QWidget()
    laid_out(QVBoxLayout(widget), *parts, grows=grows).setContentsMargins(0, 0, 0, 0)
    return widget


def listing(name: str, headers: Sequence[str]) -> QTreeWidget:
    """The first column takes the room that the others leave."""
    tree = having(QTreeWidget(), accessibleName=name, alternatingRowColors=True, indentation=12)
    tree.setHeaderLabels(list(headers))
    tree.header().setStretchLastSection(False)
    tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return tree


def tab_bar(*titles: str) -> QTabBar:
    bar = having(QTabBar(expanding=False, drawBase=False), accessibleName="Views")
    for title in titles:
        bar.addTab(title)
    return bar


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def show_dialog(dialog: QDialog, accepted: Callable[[], object] | None = None) -> None:
    """Show a dialog without its own event loop, so that the window goes on with its work."""
    if accepted:
        dialog.accepted.connect(accepted)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


class Banner(QFrame):
    """A message that blocks nothing."""

    def __init__(self) -> None:
        super().__init__()
        having(self, autoFillBackground=True, visible=False)
        self.text = label()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = having(QToolButton(), text="×", autoRaise=True, accessibleName="Close the message")
        close.clicked.connect(self.hide)
        laid_out(QHBoxLayout(self), self.text, close, grows=self.text)

    def tell(self, text: str, colour: QColor) -> None:
        self.text.setText(text if len(text) < 900 else f"{text[:900]}…")
        tint(self, QPalette.ColorRole.Window, colour, 0.25)
        self.setVisible(bool(text))
