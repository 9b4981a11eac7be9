"""What a loss provides, and the short names of the losses."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import ClassVar, TypeAlias

import numpy as np

from slep._core.types import Array, ArrayLike, Indices, LabelArray
from slep._ext.certified.losses.loss import Loss as Kernel
from slep._ext.core.arguments import finite_array
from slep.losses.baseline import Baseline
from slep.losses.classes import is_one_against_rest, shares_of_odds
from slep.losses.measures import Measure
from slep.losses.scoring import class_places, defined_scores

_by_name: dict[str, type["Loss"]] = {}
# Every loss that has a short name. The front ends take their choices from here.
BY_NAME: Mapping[str, type["Loss"]] = MappingProxyType(_by_name)
# Those of slep. Any other may be defined again, as a notebook does when a cell is rerun.
RESERVED_NAMES: set[str] = set()


@dataclass(frozen=True)
class Loss(ABC):
    """Σ w_i·loss(p_i, y_i), a convex function of the linear predictors p = A·x + c.

    Each term is half a deviance, so it is at least 0. To add a loss, subclass this or
    `ResidualLoss` as a ``@dataclass(frozen=True)``. Its parameters are fields with a default and
    ``metadata={"help": ...}``, from which the front ends make their options.

    The methods take `targets`: y as the numbers that `encode` makes of it.

    Attributes:
        name: The short form. A class that sets one enters `BY_NAME`.
        summary: When to use the loss, in one line.
        has_classes: Whether y holds labels.
        is_mean: Whether the sum is divided by Σ w_i.
        is_of_residuals: Whether each term depends on y_i - p_i alone. Then y may be shifted, and
            residuals may be permuted.
        is_least_squares: Whether each term is ½(y_i - p_i)², which the Gram reduction and the
            models that whiten their data need. A class with its own `kernel` does not inherit it.
        joins_columns: Whether a row of y is one response, such as a time and an event. Else each
            column of y is a response of its own.
        has_intercept: Whether the loss depends on a constant that is added to all predictors.
        has_likelihood: Whether it is that of a distribution of y, which BIC needs. A class with
            its own `kernel` does not inherit it.
        why_unbounded: What to tell the user if the kernel finds that there is no minimiser.
    """

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    has_classes: ClassVar[bool] = False
    is_mean: ClassVar[bool] = False
    is_of_residuals: ClassVar[bool] = False
    is_least_squares: ClassVar[bool] = False
    joins_columns: ClassVar[bool] = False
    has_intercept: ClassVar[bool] = True
    has_likelihood: ClassVar[bool] = False
    why_unbounded: ClassVar[str] = "features without a penalty can lower the loss without end"

    def __init_subclass__(cls) -> None:
        own = vars(cls)
        for trait in "is_least_squares", "has_likelihood":
            if "kernel" in own and trait not in own:
                setattr(cls, trait, False)
        if "name" not in own:
            return
        if cls.name in RESERVED_NAMES:
            raise ValueError(f"name is {cls.name!r}, which a loss of slep has; choose another")
        _by_name[cls.name] = cls

    @abstractmethod
    def kernel(self, targets: Array, weights: Array, starts: Indices, intercept: bool) -> Kernel:
        """A new kernel. Task l has the entries starts[l] to starts[l + 1].

        So have the targets, unless the loss `joins_columns`: then they have one row per sample.
        """

    @abstractmethod
    def inverse_link(self, predictors: Array) -> Array:
        """The targets that these linear predictors expect."""

    @property
    @abstractmethod
    def scores(self) -> Mapping[str, Measure]:
        """The measures of held-out predictions, by name. The first is the default."""

    @property
    def default_score(self) -> str:
        return next(iter(self.scores))

    def evaluate(
        self,
        y: LabelArray,
        predictors: Array,
        weights: Array | None = None,
        classes: LabelArray | None = None,
        tasks: Indices | None = None,
    ) -> dict[str, Array]:
        """Each of the `scores` that these samples define, with one value per fit.

        Args:
            y: As `read` returns it.
            predictors: The linear predictors of each fit, along the first axis.
            classes: Those of the fits.
            tasks: The number of each sample's task.
        """
        numbers = None
        if classes is None:
            targets = self.encode(y, None)[0]
        elif self.joins_columns or is_one_against_rest(classes):
            numbers = y.argmax(axis=1) if y.size > len(y) else class_places(y.ravel(), classes)
            targets = np.eye(len(classes))[numbers]
        else:
            targets = class_places(y, classes).astype(float)
        if predictors[0].size != len(y) * (k := self.predictor_count(targets)):
            raise ValueError(
                f"y has {k} responses for each of {len(y)} samples, but the predictions have the "
                f"shape {predictors.shape[1:]}"
            )
        return defined_scores(
            self.scores, targets, predictors, weights, tasks, self.joins_columns, numbers
        )

    def read(self, y: ArrayLike, name: str) -> LabelArray:
        """One task's response as a checked array. `name` is that of the argument."""
        return finite_array(y, name)

    def encode(self, y: LabelArray, weights: Array | None) -> tuple[Array, LabelArray | None]:
        """The targets of all tasks, and the labels that they stand for, if any."""
        return y, None

    def predictor_count(self, targets: Array) -> int:
        """How many linear predictors a sample has. More than one make coef a matrix."""
        return 1 if self.joins_columns else targets[:1].size

    def repeated(self, targets: Array, counts: Indices) -> Array:
        """The targets of samples that occur so many times. Their weights say so already."""
        return targets

    def baseline(
        self, kernel: Kernel, y: LabelArray, starts: Indices, summaries: Array
    ) -> Baseline | None:
        """What the kernel's summaries hold beyond the intercepts, for a loss of survival times."""
        return None

    def contrast(self, targets: Array, weights: Array, starts: Indices) -> Array | None:
        """A random vector orthogonal to each change of p that the loss ignores, if any does."""
        return None

    def expected_curvature(self, curvature: Array, weights: Array) -> Array:
        """The kernel's curvature, averaged over y, and above 0 wherever the weight is."""
        return np.maximum(curvature, 1e-6 * weights * curvature.sum() / weights.sum())

    def strata(self, targets: Array) -> Indices | None:
        """A number per row that resamples keep in proportion, or None. For labels, its class."""
        return None

    def blocks(self, targets: Array) -> Indices | None:
        """A number per row, if the loss compares only samples that have the same one."""
        return None

    def check_blocks(self, targets: Array, starts: Indices) -> None:
        """Raise a ValueError if those leave no two samples to compare."""
        return None

    def events(self, targets: Array) -> Array | None:
        """How many events each response of each row counts, if a fit needs at least one."""
        return None

    def decode(self, predictors: Array, classes: LabelArray | None) -> LabelArray:
        """The predictions, in the form of y."""
        return self.inverse_link(predictors)

    def probabilities(self, predictors: Array, classes: LabelArray | None) -> Array:
        """Those of the classes, along the last axis. More than two have a predictor each."""
        if not self.has_classes or classes is None:
            raise ValueError(
                f"the loss {type(self).__name__} is for a quantity, so there are no classes to "
                'give probabilities of; use predict, or fit with loss="logistic"'
            )
        if is_one_against_rest(classes):
            return shares_of_odds(predictors)
        return self.inverse_link(np.stack([-predictors, predictors], axis=-1))

    def origins(self, targets: Array, weights: Array, starts: Indices) -> Array | None:
        """What each task's targets may lose to its intercept, or None if they must stay."""
        return None

    def in_units_of(self, unit: float) -> "Loss | None":
        """The loss that is this one over unit² when y and p are over unit; None if none is."""
        return None

    def telling_share(self, targets: Array, weights: Array, starts: Indices) -> float:
        """The share of the loss that says how good a fit is. The solver narrows tol by it."""
        return 1.0

    def log_likelihood(
        self, kernel: Kernel, predictors: Array, frequencies: Array, starts: Indices
    ) -> float:
        """Up to a constant. The kernel's weights are the frequencies over their sum."""
        terms = frequencies.sum() / (len(starts) - 1 if kernel.couples_tasks else 1)
        return float(-terms * kernel.expand(predictors, 0)[0])

    def sample_size(self, targets: Array, frequencies: Array) -> float:
        """The number of observations that BIC counts, given how many each entry stands for."""
        return float(frequencies[: len(targets)].sum())


LossLike: TypeAlias = Loss | str


def as_loss(loss: LossLike) -> Loss:
    """The loss itself, or the one with this short name and its default parameters."""
    if isinstance(loss, Loss):
        return loss
    if not isinstance(loss, str) or loss not in BY_NAME:
        names = ", ".join(f'"{name}"' for name in sorted(BY_NAME))
        raise ValueError(
            f"loss is {loss!r:.60}; it must be one of {names}, or an instance from slep.losses"
        )
    return BY_NAME[loss]()


def least_squares(loss: LossLike, taker: str) -> Loss:
    """The loss, for a model that has no meaning with any other."""
    if not (found := as_loss(loss)).is_least_squares:
        raise ValueError(f'loss is {loss!r:.60}, but {taker} takes only loss="squares"')
    return found
