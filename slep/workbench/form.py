"""A job's settings as a form. The usual ones are in view, and the rest are folded away."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from slep.jobs import Section, Setting
from slep.jobs.requests.solver import OPTS
from slep.toolbox.engine.field_help import SHARED
from slep.workbench.draft import Draft
from slep.workbench.fields import Field
from slep.workbench.widgets import RED, Banner, having, laid_out, ok_and_cancel, show_dialog

_USUAL = {
    *("response", "features", "unpenalized", "loss", "penalty", "z", "ratio", "choose", "folds"),
    *("runs", "threshold", "traits", "covariates", "model", "markers", "times"),
    *(f"{OPTS}rFlag", f"{OPTS}nFlag"),
}


class Form(QWidget):
    changed = Signal()

    def __init__(self, draft: Draft, folds: bool = True) -> None:
        super().__init__()
        self.draft, self._folds = draft, folds
        self.fields: dict[str, Field] = {}
        self._made: dict[object, Field] = {}
        self.fault, self._rest = Banner(), having(QWidget(), visible=False)
        self.more = having(QToolButton(), checkable=True, autoRaise=True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self.refresh)
        self._usual, self._folded = QVBoxLayout(), QVBoxLayout(self._rest)
        layout = laid_out(QVBoxLayout(self), self.fault, self._usual, self.more, self._rest)
        layout.addStretch()
        for own in (layout, self._folded):
            own.setContentsMargins(0, 0, 0, 0)
            own.setSpacing(9)
        self.refresh()

    def _is_usual(self, setting: Setting, always: set[str]) -> bool:
        """Whether to show it unfolded, as for what the file suggests or only this model has."""
        if setting.name == "runs" and "rank" in always:  # only one ranking of markers has runs
            return False
        if setting.name in _USUAL or setting.section is Section.MAIN or not self._folds:
            return True
        is_special = setting.name not in always and setting.name.removeprefix(OPTS) not in SHARED
        return is_special or setting.is_required or bool(self.draft.suggestion(setting))

    def refresh(self) -> None:
        """Fields are kept and moved, so that the one in use keeps the cursor."""
        draft, earlier = self.draft, self.fields
        always = {setting.name for setting in draft.kind.settings_for({})}
        usual = [s for s in draft.settings if self._is_usual(s, always)]
        rest = [s for s in draft.settings if not self._is_usual(s, always)]
        rest.sort(key=lambda setting: setting.section.place)
        is_open = self.more.isChecked() or any(s.name in draft.errors for s in rest)
        self.fields = {}
        for layout, settings in (self._usual, usual), (self._folded, rest if is_open else []):
            for place, setting in enumerate(settings):
                field = self.fields[setting.name] = self._field(setting)
                if layout.indexOf(field) != place:
                    layout.insertWidget(place, field)
                # Show no error until a file is open.
                is_early = self._folds and not draft.has_sources
                field.refresh(setting, "" if is_early else draft.errors.get(setting.name, ""))
                is_first = not place or settings[place - 1].section is not setting.section
                field.heading.setVisible(is_first and settings is rest)
                field.show()
        for field in set(earlier.values()) - set(self.fields.values()):
            field.hide()
        changed = sum(bool(draft.text(setting)) for setting in rest)
        self.more.setText(f"More settings ({changed} changed)" if changed else "More settings")
        self.more.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        self.more.setVisible(bool(rest))
        self._rest.setVisible(is_open)
        self.fault.tell(draft.errors.get("", ""), RED)
        stops = [
            [stop for s in part for stop in self.fields[s.name].stops]
            for part in (usual, rest if is_open else [])
        ]
        for first, second in pairwise([self.fault, *stops[0], self.more, *stops[1]]):
            self.setTabOrder(first, second)
        if is_open:  # and it stays so once the error is corrected
            self.more.setChecked(True)
        self.changed.emit()

    def _field(self, setting: Setting) -> Field:
        key = setting.name, setting.section, setting.kind, setting.many
        if key not in self._made:
            self._made[key] = Field(setting, self.draft)
            self._made[key].entered.connect(self._enter)
        return self._made[key]

    def _enter(self, setting: Setting, text: str) -> None:
        self.draft.enter(setting, text)
        self.refresh()

    def first_fault(self) -> Field | None:
        return next((self.fields[name] for name in self.draft.errors if name), None)


def ask_for(
    parent: QWidget,
    title: str,
    draft: Draft,
    accepted: Callable[[Any], object],
    message: str = "",
) -> None:
    """A dialog with the whole form, which hands its job to `accepted`."""
    dialog = having(QDialog(parent), windowTitle=title)
    form, banner = Form(draft, folds=False), Banner()
    buttons = ok_and_cancel(dialog)
    ok = buttons.button(buttons.StandardButton.Ok)
    form.changed.connect(lambda: ok.setEnabled(draft.job is not None))
    laid_out(QVBoxLayout(dialog), banner, form, buttons, grows=form)
    banner.tell(message, RED)
    dialog.setMinimumWidth(420)
    show_dialog(dialog, lambda: accepted(draft.job))
