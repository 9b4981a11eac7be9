"""The middle of the window: the task, its form, and Run."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QHBoxLayout,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from slep import jobs
from slep.workbench.draft import Draft
from slep.workbench.fields import Menu
from slep.workbench.form import Form
from slep.workbench.session import Session
from slep.workbench.sources import Role, Source
from slep.workbench.widgets import WHITE, having, label, laid_out, tint


class Task(NamedTuple):
    """A task, with its job for a model in plain words and its job for one of SLEP's solvers."""

    about: str
    of_model: type[jobs.Job] | None
    of_solver: type[jobs.Job] | None = None
    fixed: Mapping[str, object] = {}


_VALIDATIONS = jobs.CrossValidationJob, jobs.SolverValidationJob
TASKS = {
    "Cross-validation": Task(
        "chooses λ by how well held-out samples are predicted",
        *_VALIDATIONS,
        {"leave_one_out": False},
    ),
    "Leave-one-out": Task(
        "the same, with each sample held out alone",
        *_VALIDATIONS,
        {"leave_one_out": True, "folds": 10},
    ),
    "One fit": Task("at one value of λ", jobs.FitJob, jobs.SolverJob),
    "Path": Task("fits at many values of λ", jobs.PathJob, jobs.SolverPathJob),
    "Stability selection": Task(
        "the features that random halves agree on", jobs.StabilityJob, jobs.SolverStabilityJob
    ),
    "Bolasso": Task("the features that all bootstrap samples select", None, jobs.BolassoJob),
    "Association study": Task("ranks the markers of PLINK files", jobs.AssociationJob),
    "Prediction": Task("applies a model to another table", jobs.PredictJob),
}


class SetupPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.task = Menu()
        self.task.setAccessibleName("Task")
        self.task.offer(list(TASKS), {name: task.about for name, task in TASKS.items()})
        self.task.setCurrentIndex(0)
        self.model, self.solver = QRadioButton("Model in words"), QRadioButton("SLEP's solver")
        self.model.setChecked(True)
        for button in (self.model, self.solver):
            tint(button, QPalette.ColorRole.Base, WHITE, 0.25)
        self.draft = Draft(session, *self._choice())
        self.form = Form(self.draft)
        self.form.layout().setContentsMargins(0, 0, 6, 0)  # type: ignore[union-attr]
        self._scroll = having(
            QScrollArea(), widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame
        )
        self._scroll.setWidget(self.form)
        self._scroll.setFocusPolicy(self.focusPolicy())
        self.button = having(QPushButton("Run"), default=True, minimumHeight=32)
        top = laid_out(
            QHBoxLayout(), label("Task", bold=True, wraps=False), self.task, grows=self.task
        )
        kinds = laid_out(QHBoxLayout(), self.model, self.solver)
        layout = laid_out(
            QVBoxLayout(self), top, kinds, self._scroll, self.button, grows=self._scroll
        )
        layout.setContentsMargins(4, 0, 4, 0)
        self.task.currentTextChanged.connect(self.refresh)
        self.solver.toggled.connect(self.refresh)

    def _choice(self) -> tuple[type[jobs.Job], Mapping[str, object]]:
        task = TASKS[self.task.currentText()]
        kind = task.of_solver if self.solver.isChecked() else task.of_model
        kind = kind or task.of_model or task.of_solver
        assert kind is not None
        return kind, task.fixed

    def refresh(self) -> None:
        task = TASKS[self.task.currentText()]
        for button in (self.model, self.solver):
            button.setVisible(bool(task.of_model and task.of_solver))
        self.draft.choose(*self._choice())
        self.form.refresh()

    def use_model(self, source: Source) -> None:
        """Use the model of a run for the next prediction."""
        if Role.MODEL in source.paths:
            self.draft.use(source)
            self.refresh()

    def blame(self, error: BaseException) -> None:
        """Mark the setting that a run's error names, until the next change of the form."""
        self.draft.blame(error)
        self.draft.errors.pop("", None)
        self.form.refresh()
        self.show_fault()

    def show_fault(self) -> None:
        if field := self.form.first_fault():
            self._scroll.ensureWidgetVisible(field)
            field.editor.setFocus()
