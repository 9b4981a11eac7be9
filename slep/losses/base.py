"""What a loss provides, and the short names of the losses."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import ClassVar, TypeAlias

import numpy as np

from slep._core.labels import label_array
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
# The names of slep's own losses. Any other may be defined again, as a notebook does when a cell is
# rerun.
RESERVED_NAMES: set[str] = set()


@dataclass(frozen=True)
class Loss(ABC):
    """The base class of all losses: a convex function of the linear predictors p = A·x + c.

        Σ_i w_i·loss(p_i, y_i)

    To use a loss, give it to `slep.fit`. Its methods are for the solver, and for writing a new
    loss.

    To write one, make a subclass of this class or of `ResidualLoss` with `@dataclass(frozen=True)`.
    Each term must be half a deviance, so that it is at least 0. Give each parameter a default and
    `metadata={"help": ...}`, from which the command line and the workbench make an option. In the
    methods, `targets` is y as the numbers that `encode` makes of it.

    Attributes:
        name: The short name. A class that sets one is added to `BY_NAME`.
        summary: When to use the loss, in one line.
        has_classes: Whether y holds class labels.
        is_mean: Whether the sum is divided by Σ w_i.
        is_of_residuals: Whether each term depends only on y_i - p_i. If so, y may be shifted, and
            residuals may be permuted.
        is_least_squares: Whether each term is ½(y_i - p_i)². The Gram reduction and the mixed
            models need that. A class with its own `kernel` does not inherit it.
        joins_columns: Whether the columns of y form one response, such as a time and an event. If
            not, each column is a separate response.
        is_survival: Whether y holds a time, an event and perhaps a stratum, as for `Cox`.
        has_exposure: Whether y holds counts whose expectation is exp(p), so that the logarithm of
            an exposure can be the offset.
        ratio_name: What exp(coefficient) is called, if tables should show it.
        has_intercept: Whether the loss changes when a constant is added to all predictors.
        has_likelihood: Whether the loss is a negative log likelihood, as BIC needs. A class with
            its own `kernel` does not inherit it.
        why_unbounded: The explanation in the warning that a problem has no minimiser.
    """

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    has_classes: ClassVar[bool] = False
    is_mean: ClassVar[bool] = False
    is_of_residuals: ClassVar[bool] = False
    is_least_squares: ClassVar[bool] = False
    joins_columns: ClassVar[bool] = False
    is_survival: ClassVar[bool] = False
    has_exposure: ClassVar[bool] = False
    ratio_name: ClassVar[str] = ""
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
        """Build the compiled loss. Task l has the weights from starts[l] to starts[l + 1].

        The targets are laid out in the same way. If `joins_columns` is set, they have one row per
        sample instead.
        """

    @abstractmethod
    def inverse_link(self, predictors: Array) -> Array:
        """Convert linear predictors to the expected values of the targets."""

    @property
    @abstractmethod
    def scores(self) -> Mapping[str, Measure]:
        """The scores that cross-validation can use, by name. The first is the default."""

    @property
    def default_score(self) -> str:
        """The name of the score that cross-validation uses by default."""
        return next(iter(self.scores))

    def evaluate(
        self,
        y: LabelArray,
        predictors: Array,
        weights: Array | None = None,
        classes: LabelArray | None = None,
        tasks: Indices | None = None,
    ) -> dict[str, Array]:
        """Score the linear predictors of several fits. For a model, use `slep.selection.evaluate`.

        Args:
            y: The responses, as `read` returns them.
            predictors: The linear predictors, with one entry per fit along the first axis.
            weights: The weight of each sample (default 1).
            classes: The class labels of the fits, if they have any.
            tasks: The index of each sample's task (default 0).

        Returns:
            A dict with an array for each of the `scores` that these samples define.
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
        """Check one task's response and return it as an array. Errors call the argument `name`."""
        try:
            return finite_array(y, name)
        except ValueError as error:
            if not any(isinstance(entry, str) for entry in label_array(y, name).flat):
                raise
            advice = 'for classes give loss="logistic" or loss="multinomial"'
            raise ValueError(f"{error}; {advice}") from None

    def encode(self, y: LabelArray, weights: Array | None) -> tuple[Array, LabelArray | None]:
        """Convert the responses of all tasks to targets. Return those, and the classes or None."""
        return y, None

    def predictor_count(self, targets: Array) -> int:
        """Count the linear predictors of one sample. If there are several, coef is a matrix."""
        return 1 if self.joins_columns else targets[:1].size

    def repeated(self, targets: Array, counts: Indices) -> Array:
        """Adjust the targets for samples that occur `counts` times. The weights include that."""
        return targets

    def baseline(
        self, kernel: Kernel, y: LabelArray, starts: Indices, summaries: Array
    ) -> Baseline | None:
        """Build the baseline hazard from the kernel's summaries; None unless y holds times."""
        return None

    def contrast(self, targets: Array, weights: Array, starts: Indices) -> Array | None:
        """Return a random vector orthogonal to all changes of p that the loss ignores, or None."""
        return None

    def expected_curvature(self, curvature: Array, weights: Array) -> Array:
        """Average the kernel's curvature over y. It must be positive wherever the weight is."""
        return np.maximum(curvature, 1e-6 * weights * curvature.sum() / weights.sum())

    def strata(self, targets: Array) -> Indices | None:
        """Number the kinds of samples, such as classes, that folds keep in proportion; or None."""
        return None

    def blocks(self, targets: Array) -> Indices | None:
        """Number the sets within which the loss compares samples; None if it has no such sets."""
        return None

    def check_blocks(self, targets: Array, starts: Indices) -> None:
        """Raise a ValueError if the `blocks` leave no two samples to compare."""
        return None

    def events(self, targets: Array) -> Array | None:
        """Count the events in each response of each sample; None if a fit needs no event."""
        return None

    def decode(self, predictors: Array, classes: LabelArray | None) -> LabelArray:
        """Convert linear predictors to predictions in the form of y, such as class labels."""
        return self.inverse_link(predictors)

    def probabilities(self, predictors: Array, classes: LabelArray | None) -> Array:
        """Convert linear predictors to the probabilities of the classes, along the last axis."""
        if not self.has_classes or classes is None:
            raise ValueError(
                f"the loss {type(self).__name__} is for a numeric response, so there are no "
                'classes to give probabilities of; use predict, or fit with loss="logistic"'
            )
        if is_one_against_rest(classes):
            return shares_of_odds(predictors)
        return self.inverse_link(np.stack([-predictors, predictors], axis=-1))

    def origins(self, targets: Array, weights: Array, starts: Indices) -> Array | None:
        """Return a constant per task that may be moved from y into the intercept, or None."""
        return None

    def in_units_of(self, unit: float) -> "Loss | None":
        """Return the loss for y / unit and p / unit whose value is this one's / unit², or None."""
        return None

    def telling_share(self, targets: Array, weights: Array, starts: Indices) -> float:
        """Return the fraction of the loss that a fit can change. The solver scales tol by it."""
        return 1.0

    def log_likelihood(
        self, kernel: Kernel, predictors: Array, frequencies: Array, starts: Indices
    ) -> float:
        """Compute the log likelihood, up to a constant.

        `frequencies` says how many observations each entry stands for. The kernel's weights are
        those divided by their sum.
        """
        terms = frequencies.sum() / (len(starts) - 1 if kernel.couples_tasks else 1)
        return float(-terms * kernel.expand(predictors, 0)[0])

    def sample_size(self, targets: Array, frequencies: Array) -> float:
        """Count the observations for BIC. `frequencies` says how many each entry stands for."""
        return float(frequencies[: len(targets)].sum())


LossLike: TypeAlias = Loss | str


def as_loss(loss: LossLike) -> Loss:
    """Turn a short name such as "logistic" into a `Loss`. A `Loss` is returned as it is."""
    if isinstance(loss, Loss):
        return loss
    if not isinstance(loss, str) or loss not in BY_NAME:
        names = ", ".join(f'"{name}"' for name in sorted(BY_NAME))
        raise ValueError(
            f"loss is {loss!r:.60}; it must be one of {names}, or an instance from slep.losses"
        )
    return BY_NAME[loss]()


def least_squares(loss: LossLike, taker: str) -> Loss:
    """As `as_loss`, but accept only least squares. The error names the caller as `taker`."""
    if not (found := as_loss(loss)).is_least_squares:
        raise ValueError(f'loss is {loss!r:.60}, but {taker} takes only loss="squares"')
    return found
