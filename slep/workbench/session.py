"""The open files and the runs. What the window makes is a file too, in a temporary folder."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

from slep import jobs
from slep.jobs import Job, Kind, Result, saving
from slep.jobs.monitor import Monitor
from slep.jobs.requests.data import OUT
from slep.workbench import sources
from slep.workbench.sources import Role, Source
from slep.workbench.words import spelt


@dataclass(eq=False)
class Run:
    """`source` has the result's variables and model."""

    number: int
    task: str
    job: Job
    result: Result
    seconds: float
    source: Source | None = None
    is_saved: bool = False


class Session:
    """The methods that take a monitor do slow work off the window's thread, and add nothing."""

    def __init__(self, command_line: Callable[[Job], str]) -> None:
        self.command_line = command_line
        self.sources: list[Source] = []
        self.runs: list[Run] = []
        self.folder = tempfile.TemporaryDirectory(prefix="slep-", ignore_cleanup_errors=True)
        # For each file of that folder, the job that writes it under its bare name.
        self._makers: dict[str, Job] = {}
        self._run_numbers, self._random_numbers = count(1), count(1)

    def add(self, source: Source) -> None:
        """A file that is opened again takes its own place."""
        self.sources = [other for other in self.sources if other.paths != source.paths]
        taken, label = {other.label for other in self.sources}, source.label
        labels = (label if i == 1 else f"{label} ({i})" for i in count(1))
        source.label = next(label for label in labels if label not in taken)
        self.sources.append(source)

    def simulate(self, job: jobs.SimulationJob, monitor: Monitor) -> Source:
        result, number = jobs.run(job, cancel=monitor.cancel), next(self._random_numbers)
        path = self._keep(result, job, "out", f"slep_random_{number}.mat", monitor)
        return replace(sources.read(jobs.InfoJob(path), monitor), label=f"Random {number}")

    def run(self, task: str, job: Job, monitor: Monitor) -> Run:
        start, front_end = time.monotonic(), jobs.FrontEnd(spelt, self.commands(job))
        result = jobs.run(job, monitor.progress, cancel=monitor.cancel, front_end=front_end)
        title = result.title
        labels = {path: source.label for source in self.sources for path in source.paths.values()}
        for _, path in job.files(Kind.INPUT):
            title = title.replace(path, labels.get(path, path))
        result = replace(result, title=title, job=self._with_bare_names(result.job))
        run = Run(next(self._run_numbers), task, job, result, time.monotonic() - start)
        try:
            self._add_variables(run, monitor)
        except (ValueError, OSError, MemoryError) as error:
            front_end.warn(f"not all of the result is in the workspace: {error}")
        return run

    def _add_variables(self, run: Run, monitor: Monitor) -> None:
        stem, keep = f"slep_run_{run.number}", partial(self._keep, run.result, run.job)
        found = sources.read(jobs.InfoJob(keep("out", f"{stem}.mat", monitor)), monitor)
        run.source = replace(found, label=f"Run {run.number}")
        if run.result.model is not None and hasattr(run.job, "save"):
            run.source.paths[Role.MODEL] = keep("save", f"{stem}.json", monitor)
            run.source.variables["model"] = sources.model_variable(run.result.model)

    def _keep(self, result: Result, job: Any, output: str, name: str, monitor: Monitor) -> str:
        path = os.path.join(self.folder.name, name)
        result.save(path, cancel=monitor.cancel)
        self._makers[path] = replace(job, **{output: name})
        return path

    def is_made(self, path: object) -> bool:
        return path in self._makers

    def steps(self, job: Job) -> list[Job]:
        """The jobs that repeat this one in any folder. The first ones make its inputs again."""
        makers = [self._makers[path] for _, path in job.files(Kind.INPUT) if self.is_made(path)]
        earlier = [step for maker in makers for step in self.steps(maker)]
        steps = [step for i, step in enumerate(earlier) if step not in earlier[:i]]
        return [*steps, self._with_bare_names(job)]

    def commands(self, job: Job) -> str:
        return "\n".join(map(self.command_line, self.steps(job)))

    def _with_bare_names(self, job: Job) -> Job:
        inputs = ((setting.name, path) for setting, path in job.files(Kind.INPUT))
        names: Any = {name: os.path.basename(path) for name, path in inputs if self.is_made(path)}
        return replace(job, **names)

    def protect(self, path: str) -> None:
        """Refuse to write over a file that is open, or that a run has read."""
        inputs = [path for source in self.sources for path in source.paths.values()]
        inputs += [path for run in self.runs for _, path in run.job.files(Kind.INPUT)]
        saving.protect(inputs, [(replace(OUT, name="file"), path)])
