"""The list of runs, side by side with their held-out scores."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTreeWidgetItem, QVBoxLayout, QWidget

from slep import jobs
from slep.jobs.wording import shown
from slep.workbench.session import Run, Session
from slep.workbench.widgets import label, laid_out, listing, tooltip


class RunList(QWidget):
    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tree = listing("Runs", ["Run", "In use", "Held-out"])
        self.tree.setRootIsDecorated(False)
        self.tree.itemSelectionChanged.connect(self._choose)
        layout = laid_out(QVBoxLayout(self), label("Runs", bold=True), self.tree)
        layout.setContentsMargins(0, 0, 0, 0)

    def add(self, run: Run) -> None:
        self._session.runs.append(run)
        result, values = run.result, run.result.job.values()
        names = ("solver", "loss", "penalty") if "plink" not in values else ("model",)
        model = ", ".join(str(values[name]) for name in names if name in values)
        table = result.steps.table_at(result.steps.chosen) if result.steps else result.chosen
        rows = len(next(iter(table.values())))
        size = "" if isinstance(run.job, jobs.PredictJob) else f"{rows:,}"
        score = "{1:.4g}\n{0}".format(*result.held_out) if result.held_out else ""
        item = QTreeWidgetItem(self.tree, [f"{run.number}  {run.task}\n{model}", size, score])
        item.setToolTip(0, tooltip(f"{shown(result.title)}\n{result.front_end.command}"[:1000]))
        self.tree.setCurrentItem(item)

    def _choose(self) -> None:
        for item in self.tree.selectedItems():
            self.chosen.emit(self._session.runs[self.tree.indexOfTopLevelItem(item)])
