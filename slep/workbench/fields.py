"""One setting of a form: its label, its editor, and its help or its fault."""

from collections.abc import Mapping

from PySide6.QtCore import QLocale, QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QListView,
    QStyledItemDelegate,
    QToolButton,
    QWidget,
)

from slep.jobs import Kind, Setting
from slep.jobs.settings import spoken
from slep.workbench.draft import Draft, joined, names_columns, split
from slep.workbench.picker import Picker
from slep.workbench.widgets import RED, WHITE, having, label, show_dialog, tint, tooltip
from slep.workbench.words import help_of, title_of

AUTOMATIC = "automatic"
LABEL_CHARACTERS = 15


class Menu(QComboBox):
    """A drop-down list with a line about each choice. The wheel only scrolls the form."""

    def __init__(self, editable: bool = False) -> None:
        super().__init__(editable=editable, minimumContentsLength=6, maxVisibleItems=16)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setInsertPolicy(self.InsertPolicy.NoInsert)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._names, self._lines = QStringListModel(self), _Lines(self)
        self._offered: list[str] = []
        self.setView(QListView(uniformItemSizes=True))
        self.setModel(self._names)
        self.setItemDelegate(self._lines)
        if editable:  # it would turn a typed "x1" into "x10"
            self.setCompleter(None)  # type: ignore[arg-type]

    def offer(self, names: list[str], about: Mapping[str, str] | None = None) -> None:
        self._lines.about = about or {}
        if names != self._offered:
            self._offered = names
            self._names.setStringList(names)

    def showPopup(self) -> None:
        lines = (self._lines.displayText(name, self.locale()) for name in self._offered[:100])
        widest = max(map(self.fontMetrics().horizontalAdvance, lines), default=0)
        self.view().setMinimumWidth(min(widest + 40, 800))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Lines(QStyledItemDelegate):
    about: Mapping[str, str]

    def displayText(self, value: str, locale: QLocale | QLocale.Language) -> str:
        return f"{value}: {self.about[value]}" if value in self.about else value


class Field(QWidget):
    entered = Signal(object, str)

    def __init__(self, setting: Setting, draft: Draft) -> None:
        super().__init__()
        having(self, objectName=setting.name)
        self.setting, self._draft = setting, draft
        self.editor = self._editor()
        self.editor.setAccessibleName(title_of(setting))
        title, self.hint = label(title_of(setting), wraps=False), label()
        title.setMinimumWidth(LABEL_CHARACTERS * self.fontMetrics().horizontalAdvance("x"))
        font = self.hint.font()
        font.setPointSizeF(0.9 * font.pointSizeF())
        self.hint.setFont(font)
        grid = having(QGridLayout(self), verticalSpacing=0, horizontalSpacing=3)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        self.heading = having(label(setting.section.title.capitalize(), bold=True), visible=False)
        grid.addWidget(self.heading, 0, 0, 1, 3)
        grid.addWidget(title, 1, 0)
        grid.addWidget(self.editor, 1, 1)
        grid.addWidget(self.hint, 2, 0, 1, 3)
        self.stops: list[QWidget] = [self.editor]
        if setting.many and names_columns(setting):
            button = having(QToolButton(), text="…", toolTip="Choose several")
            button.setAccessibleName(f"Choose several for {title_of(setting)}")
            button.clicked.connect(self._pick)
            grid.addWidget(button, 1, 2)
            self.stops.append(button)

    def _editor(self) -> QCheckBox | Menu | QLineEdit:
        setting, is_closed = self.setting, self._draft.is_closed(self.setting)
        if setting.kind is Kind.SWITCH and setting.default is not None:
            box = QCheckBox()
            box.toggled.connect(
                lambda on: self._enter(("no" if setting.default else "yes") if on else "")
            )
            return box
        if is_closed or setting.kind is Kind.INPUT or names_columns(setting):
            menu = Menu(editable=not is_closed)
            menu.currentTextChanged.connect(self._enter)
            return menu
        line = QLineEdit()
        line.textChanged.connect(self._enter)
        return line

    def _enter(self, text: str) -> None:
        is_default = self._draft.is_closed(self.setting) and text == self._default()
        self.entered.emit(self.setting, "" if is_default else text)

    def _default(self) -> str:
        default = self.setting.default
        if self.setting.is_required or self.setting.kind is Kind.INPUT or default == ():
            return ""
        if default is None:
            return AUTOMATIC if self._draft.is_closed(self.setting) else ""
        return spoken(default)

    def _pick(self) -> None:
        names = self._draft.offers(self.setting)
        chosen = split(self._draft.text(self.setting), names)
        picker = Picker(self, title_of(self.setting), names, chosen)
        show_dialog(picker, lambda: self._enter(joined(picker.chosen())))

    def refresh(self, setting: Setting, error: str) -> None:
        self.setting, editor, draft = setting, self.editor, self._draft
        text, default, about = draft.text(setting), self._default(), setting.about()
        with QSignalBlocker(editor):
            if isinstance(editor, QCheckBox):
                editor.setChecked(bool(text))
            elif isinstance(editor, Menu):
                start = [AUTOMATIC] if default == AUTOMATIC else []
                editor.offer(start + draft.offers(setting), about)
                if not editor.isEditable():
                    editor.setCurrentIndex(editor.findText(text or default))
            line = editor.lineEdit() if isinstance(editor, Menu) else editor
            if isinstance(line, QLineEdit):
                stored = draft.stored(setting)
                line.setAcceptDrops(False)  # a dropped file is for the window
                line.setPlaceholderText(f"{stored}, from the file" if stored else default)
                if line.text() != text:  # or the cursor would jump
                    line.setText(text)
        self._explain(about.get(text or default) or help_of(setting), error, bool(text))

    def _explain(self, advice: str, error: str, is_filled: bool) -> None:
        """The fault takes the place of the help, unless it is only that the field is empty."""
        setting, editor = self.setting, self.editor
        lines = [error[:300]] if error else []
        if not (is_filled and (error or (setting.kind is Kind.INPUT and setting.is_operand))):
            lines.append(advice)
        self.hint.setText("\n".join(lines))
        self.hint.setVisible(bool(lines))
        editor.setToolTip(tooltip(help_of(setting)))
        editor.setAccessibleDescription(self.hint.text())
        faded = self.palette().color(QPalette.ColorRole.Window)
        tint(self.hint, QPalette.ColorRole.WindowText, *((RED, 0.75) if error else (faded, 0.33)))
        is_button = isinstance(editor, Menu) and not editor.isEditable()
        ground = QPalette.ColorRole.Button if is_button else QPalette.ColorRole.Base
        usual = WHITE if isinstance(editor, QCheckBox) else None
        tint(editor, ground, RED if error else usual, 0.25)
