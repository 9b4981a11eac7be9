"""slep_path and slep_cv: from their arguments to the struct that they return."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from slep._core.labels import as_labels
from slep._core.limits import lambda_count
from slep._core.types import Array, Indices
from slep._ext.core import arguments
from slep.bridge.certified import data, structs, values
from slep.bridge.certified.options import Options
from slep.bridge.certified.penalties import TERM_OPTIONS, Terms, read_names, read_penalty
from slep.bridge.certified.solver import mean_criterion, mean_path
from slep.bridge.certified.structures import Axis
from slep.bridge.certified.wording import Refusal
from slep.penalties.staged import Staged
from slep.selection.draws import Folds, codes
from slep.selection.grid_end import FIRST_RATIO
from slep.selection.validation import cross_validate
from slep.solve import Path
from slep.solve.functions import read_grid

Result = TypeVar("Result")

PATH_OPTIONS = [
    *("Lambda", "NumLambda", "LambdaRatio", "Relative", "DFmax", "Alpha", "Ridge"),
    *("Loss", *data.LOSS_OPTIONS, "Weights", "Offset", "Missing", "PredictorNames"),
    *("Penalty", *TERM_OPTIONS, "Factors", "Relax", "Unpenalized", "Nonnegative"),
    *("Standardize", "Intercept", "RelTol", "MaxIter"),
]
CV_OPTIONS = ["CV", "Seed", "Subjects", "Scoring"]
# Names of lasso, lassoglm and coxphfit.
_NOT_HERE = {
    "Distribution": "give 'Loss'",
    "Link": "each loss has its canonical link",
    "Frequency": "give 'Weights'",
    "AbsTol": "the solver stops at 'RelTol'",
    "MCReps": "give 'CV' a logical matrix with one column for each set of held-out samples",
    "Options": "the folds run on maxNumCompThreads threads",
    **dict.fromkeys(("UseCovariance", "CacheSize"), "the solver chooses that by itself"),
}


class Call:
    """The arguments that both functions have, as those of `mean_path`."""

    def __init__(self, function: str, A: Any, y: Any, pairs: tuple[Any, ...]) -> None:
        names, elsewhere = PATH_OPTIONS + CV_OPTIONS, _NOT_HERE | {"Criterion": "use slep_path"}
        if function == "slep_path":
            names = [*PATH_OPTIONS, "Criterion"]
            elsewhere = _NOT_HERE | dict.fromkeys(CV_OPTIONS, "use slep_cv")
        options = self.options = Options(function, _with_loss_named(pairs), names, elsewhere)
        samples = self.samples = data.Samples(A)
        loss = self.loss = data.read_loss(options)
        self.y = data.read_response(y, samples, loss, options)
        self.names = options.get("PredictorNames", self._predictor_names)
        self.terms = Terms(
            options,
            Axis(samples.n, "columns of A", self.names),
            Axis(data.output_count(self.y, samples, loss), "responses"),
        )
        self.term_names = options.get("Penalty", read_names, ["lasso"])
        self.penalty = read_penalty(self.term_names, self.terms)
        self.most = options.get("DFmax", _feature_limit)
        self.arguments = self._arguments()
        self._read_grid()

    def _predictor_names(self, value: Any, name: str) -> list[Hashable]:
        if not (values.is_words(value) or isinstance(value, str)):
            raise values.wrong(name, value, "a cell of char")
        if (count := np.size(value)) != self.samples.n:
            raise Refusal(f"{name} has {count} names, but A has {self.samples.n} columns")
        return as_labels(np.ravel(value, "F"))

    def _arguments(self) -> dict[str, Any]:
        get, samples, free = self.options.get, self.samples, self.terms.unpenalized
        intercept, alpha = get("Intercept", values.switch, True), get("Alpha", values.number, 1.0)
        if not 0 < alpha <= 1:
            raise Refusal(f"'Alpha' is {alpha:g}; it must be above 0 and at most 1")
        if alpha < 1 and isinstance(self.penalty, Staged):
            raise Refusal("'Alpha' is not for the adaptive, relaxed or concave fits; give 'Ridge'")
        # Fused coefficients should come out equal, which they do only in the penalty's units.
        is_fused = bool({"fused", "graph"} & set(self.term_names))
        return {
            "loss": self.loss,
            "intercept": intercept,
            "standardize": get("Standardize", values.switch, intercept and not is_fused),
            "alpha": alpha,
            "ridge": arguments.nonnegative(get("Ridge", values.number, 0), "'Ridge'"),
            "nonnegative": get("Nonnegative", values.switch, False),
            "unpenalized": None if free is None else free.tolist(),
            "sample_weight": samples.option(self.options, "Weights", data.row_numbers),
            "offset": samples.option(self.options, "Offset", data.offsets, may_be_one=True),
            "on_missing": self.options.choice("Missing", ("error", "drop", "impute"), "error"),
            "tol": arguments.positive(get("RelTol", values.number, 1e-6), "'RelTol'"),
            "max_iter": arguments.count(get("MaxIter", values.number, 100_000), "'MaxIter'", 1),
            "progress": False,
        }

    def _read_grid(self) -> None:
        options = self.options
        self.lambdas, self.relative = options.get("Lambda", _falling), True
        self.count, self.least = 100, None
        if self.lambdas is None:
            options.refuse_unread(["Relative"], "without 'Lambda'")
            self.count = lambda_count(options.get("NumLambda", values.number, 100), "'NumLambda'")
            self.least = options.get("LambdaRatio", values.number)
        else:
            options.refuse_unread(["NumLambda", "LambdaRatio"], "if 'Lambda' is given")
            self.relative = options.get("Relative", values.switch, False)

    def grid(self) -> Array:
        least = FIRST_RATIO if self.least is None else self.least
        return read_grid(self.lambdas, self.relative, self.count, least)[0]

    def solved_by(self, function: Callable[..., Result], lambdas: Any, **more: Any) -> Result:
        given = self.samples.A, self.y, self.penalty, lambdas
        return function(*given, relative=self.relative, **self.arguments, **more)

    def path(self) -> Path:
        return self.solved_by(mean_path, self.grid(), max_features=self.most)

    def within_limit(self, fits: Path) -> int:
        """How many of the fits have at most DFmax features."""
        count = len(fits) - (self.most is not None and len(fits[-1].support) > self.most)
        if not count:
            raise Refusal(
                f"the fit at the greatest Lambda has {len(fits[0].support)} predictors, more than "
                f"'DFmax', which is {self.most}"
            )
        return count

    def struct(self, fits: Path, count: int) -> structs.Struct:
        return structs.of_path(
            fits,
            count,
            penalty=" + ".join(self.term_names),
            alpha=self.arguments["alpha"],
            standardize=self.arguments["standardize"],
            names=self.names,
            groups=self.terms.groups,
            has_tasks=self.samples.has_tasks,
            has_marks=self.loss.joins_columns and np.ndim(self.samples.as_list(self.y)[0]) == 2,
        )


def _with_loss_named(pairs: tuple[Any, ...]) -> tuple[Any, ...]:
    """As in lassoglm, the third argument may be the loss."""
    first = pairs[0] if pairs else None
    is_loss = isinstance(first, str) and (
        values.spelt(first, [*data.own_losses(), *data.LOSS_ALIASES])
        or (len(pairs) % 2 and not values.closest(first, [*PATH_OPTIONS, *CV_OPTIONS, "Criterion"]))
    )
    return ("Loss", *pairs) if is_loss else pairs


def _feature_limit(value: Any, name: str) -> int | None:
    most = values.number(value, name)
    return None if most == np.inf else arguments.count(most, name)


def _falling(value: Any, name: str) -> Array:
    lambdas = values.vector(value, name)
    if len(odd := lambdas[~((lambdas >= 0) & (lambdas < np.inf))]):
        raise Refusal(f"{name} holds {odd[0]:g}; every value must be finite and at least 0")
    return np.sort(lambdas)[::-1]


def slep_path(A: Any, y: Any, *pairs: Any) -> structs.Struct:
    call = Call("slep_path", A, y, pairs)
    if (criterion := call.options.choice("Criterion", ("ebic", "bic"), None)) is None:
        fits = call.path()
        return call.struct(fits, call.within_limit(fits))
    curve = call.solved_by(
        mean_criterion,
        call.lambdas,
        criterion=criterion,
        n_lambdas=call.count,
        min_ratio=call.least,
        max_features=call.most,
    )
    count = call.within_limit(curve.path)
    return call.struct(curve.path, count) | structs.of_criterion(curve, count)


def slep_cv(seed: Array, A: Any, y: Any, *pairs: Any) -> structs.Struct:
    """The seed is from MATLAB's generator, so that rng fixes the folds."""
    call = Call("slep_cv", A, y, pairs)
    options, samples, lambdas = call.options, call.samples, call.lambdas
    folds = options.get("CV", partial(_folds, samples=samples), 10)
    if isinstance(folds, int):
        seed = options.get("Seed", values.number, seed)
    options.refuse_unread(["Seed"], "if 'CV' gives the folds themselves")
    choices = {
        "cv": folds,
        "random_state": arguments.count(seed, "'Seed'"),
        "groups": samples.option(options, "Subjects", data.row_labels),
        "scoring": options.choice("Scoring", call.loss.scores, None),
    }
    if call.most is not None:  # every fold must reach every lambda, so all samples set the grid
        lambdas = call.grid()[: call.within_limit(call.path())]
    result = call.solved_by(
        cross_validate,
        lambdas,
        n_lambdas=call.count,
        min_ratio=call.least,
        solver=mean_path,
        **choices,
    )
    return call.struct(result.path, len(result.path)) | structs.of_validation(result, samples.m)


def _folds(value: Any, name: str, samples: data.Samples) -> Any:
    """The folds, from their number, one label per sample, or logical columns of held-out rows."""
    if isinstance(value, list):
        labels = np.concatenate(samples.as_list(samples.by_task(value, name, data.row_labels)))
    elif isinstance(value, str | dict):
        raise values.wrong(name, value, "a number of folds, a cvpartition or one label per sample")
    elif value.shape == (1, 1):
        return arguments.count(values.number(value, name), name, 2)
    else:
        labels = values.per_sample(values.labels(value, name), name, samples.m, "A")
        if labels.ndim > 1 or labels.dtype == bool:
            return _held_out(labels.reshape(samples.m, -1), name)
    if not (numbers := codes(labels, samples.m, name)).any():
        raise Refusal(f"{name} puts all samples in one fold; at least two are needed")
    return Folds(numbers)


def _held_out(marks: Any, name: str) -> list[tuple[Indices, Indices]]:
    if not np.isin(marks, (0, 1)).all():
        raise Refusal(f"{name} is a matrix, so it must be logical, with one column per fold")
    if (is_lopsided := marks.all(axis=0) | ~marks.any(axis=0)).any():
        raise Refusal(f"column {is_lopsided.argmax() + 1} of {name} holds out all samples, or none")
    return [(np.flatnonzero(own == 0), np.flatnonzero(own)) for own in marks.T]
