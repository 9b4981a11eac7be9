"""The library's errors and warnings, in the words of a job: its settings, file and columns."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from slep._core.warnings import warnings_reworded
from slep.files.messages import listed
from slep.jobs.choices import PENALTIES
from slep.jobs.wording import NamesSettings, phrase
from slep.losses import BY_NAME

# Several of a job's penalties are made of these.
_FUSIONS = ("Fused", "GraphFused", "Sum")
# The library's words, and a job's.
_WORDS = {
    'on_missing="drop" or "impute"': "$on_missing drop or impute",
    'on_missing="drop"': "$on_missing drop",
    'on_missing="impute"': "$on_missing impute",
    "set intercept=False": "fit no intercept",
    "n_samples=": "",
    "sample_weight": "$weights",
    "class_weight": "$balanced",
    "n_jobs": "$jobs",
    "n_runs": "$runs",
    "cv": "$folds",
    "nonnegative is": "$nonnegative is",
    "threshold is": "$threshold is",
    "scoring is": "$scoring is",
    "lambdas is": "$lambdas is",
    "ridge is": "$ridge is",
    "fusion is": "$fusion is",
    "cross_validate": "cross-validation",
    "stability_selection": "stability selection",
    "groups; every fold": "subjects; every fold",
    "groups; half-samples": "subjects; half-samples",
    ", or a function of (y, prediction)": "",
    **{name: f"${name}" for name in ("unpenalized", "tol", "l1_ratio", "min_ratio", "n_lambdas")},
    **{name: f"${name}" for name in ("max_features", "false_positives")},
    **{own.class_name: f"$penalty {name}" for name, own in PENALTIES.items() if own.class_name},
    **dict.fromkeys(_FUSIONS, ""),
    "for an exposure give np.log(exposure)": "for an exposure give $exposure",
    "offset holds": "$offset holds",
    "offset has": "$offset has",
    "a max_iter above 100000, or ": "",  # a job has no such setting
    "a max_iter above 100000, ": "",
    "standardize=True": "$standardize",
    "gamma is": "$gamma is",
    "Relaxed(penalty)": "$relax",
    'criterion="ebic" with gamma=1': "$choose ebic",
    "sharing is": "$sharing is",
    **{f'loss="{name}"': f"$loss {name}" for name in BY_NAME},
}
_PARTS = re.compile(
    r"(?<!\w)(?:'[^']*'"  # a name from the user's file stays as it is
    r"|(?P<of>A|y|groups(?=\[)|task or column|column(?= \d+ of y))"
    r"(?:\[(?P<task>\d+)\]| (?P<place>\d+))?(?!\w)"
    rf"|(?P<words>{'|'.join(map(re.escape, _WORDS))})(?:(?<=[=\") ])|(?!\w)))"
    r"|(?P<tail>, or a function of \(y, prediction\))"
)


@dataclass(frozen=True)
class Rewording:
    """`responses` has the names of the columns of y, or of the tasks.

    `penalty` is a template that names the job's penalty.
    """

    source: str
    responses: Sequence[str]
    has_tasks: bool
    groups: Sequence[Hashable]
    penalty: str

    def of(self, message: str) -> str:
        if isinstance(message, NamesSettings):
            return message
        template, values, start = "", list[str](), 0
        for found in _PARTS.finditer(message):
            values.append(message[start : found.start()])
            template, start = template + "{}", found.end()
            if found["words"] or found["tail"]:
                template += self.penalty if found[0] in _FUSIONS else _WORDS[found[0]]
            else:
                template += "{}"
                values.append(self._name(found) if found["of"] else found[0])
        return phrase(template + "{}", *values, message[start:])

    def _name(self, found: re.Match[str]) -> str:
        place = found["task"] or found["place"]
        if found["of"] == "groups":
            return f"the group {self.groups[int(place)]}" if self.groups else found[0]
        own = self.responses[int(place) :][:1] if place else []
        if own and found["task"]:
            return f"the {'task' if found['of'] == 'A' else 'response of the task'} {own[0]}"
        if own:
            return f"the {'task' if self.has_tasks else 'column'} {own[0]}"
        if place:
            return found[0]
        if found["of"] == "A":
            return self.source
        is_named = len(self.responses) == 1 and not self.has_tasks
        return f"the response {listed(self.responses)}" if is_named else "the response"

    @contextmanager
    def applied(self) -> Iterator[None]:
        try:
            with warnings_reworded(self.of):
                yield
        except ValueError as error:
            if len(error.args) == 1 and isinstance(error.args[0], str):
                error.args = (self.of(error.args[0]),)
            raise
