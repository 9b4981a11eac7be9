"""The three ways to fit a study: by least squares, as a mixed model, and as cases and controls."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from slep._core.types import Array, Indices
from slep._core.warnings import warn_caller
from slep._ext.core import arguments
from slep.genetics.cohorts import Cohort, cohorts, read_covariates
from slep.genetics.columns import lengths
from slep.genetics.genotypes import Genotypes
from slep.genetics.mixed import mixed_path
from slep.genetics.mixed_model import MixedModel
from slep.genetics.null_model import NullFit
from slep.genetics.null_traits import LinearNull, LogisticNull, MixedNull
from slep.genetics.relatedness import Spectrum
from slep.genetics.scan import Scan, Scanner
from slep.genetics.small_logistic import deviance, fitted_log_odds
from slep.genetics.statuses import Status
from slep.penalties import Penalty
from slep.penalties.base import PenaltyMaker
from slep.selection import stability_selection
from slep.selection.workers import Watcher
from slep.solve import ConvergenceWarning, Fit, Path, fit, path
from slep.solve.progress import Progress

# Limits that no study needs to pass. Below this ratio a path interpolates, and may run for hours.
MOST_MARKERS = 10**7
LEAST_RATIO = 1e-6
# The most times that the covariates and the markers of a logistic fit take turns.
_MOST_TURNS = 200
# Residuals below this share of a trait are the rounding of a table's cells.
_EXPLAINED = 1e-5


class Stop(NamedTuple):
    """Where a path ends: at `ratio`, or else at `n_markers`, or else at the threshold."""

    ratio: float | None
    n_markers: int | None

    @classmethod
    def checked(cls, ratio: float | None, n_markers: int | None) -> "Stop":
        if ratio is not None:
            if not LEAST_RATIO <= (least := arguments.scalar(ratio, "ratio")) <= 1:
                raise ValueError(f"ratio is {least:g}; it must be from {LEAST_RATIO:g} to 1")
            return cls(least, None)
        if n_markers is None:
            return cls(None, None)
        if not 1 <= (wanted := arguments.scalar(n_markers, "n_markers")) <= MOST_MARKERS:
            raise ValueError(f"n_markers is {wanted:g}; it must be from 1 to {MOST_MARKERS:,}")
        return cls(None, arguments.count(n_markers, "n_markers", 1))

    def ratios(self, threshold: float | None) -> Array:
        """Falling shares of lambda_max, with the threshold among them if they pass it."""
        threshold = 1.0 if threshold is None else min(max(threshold, LEAST_RATIO), 1)
        if self.n_markers:
            grid = 0.01 ** np.linspace(0, 1, 200)
        else:
            least = self.ratio or threshold
            grid = least ** np.linspace(0, 1, 2 + int(-10 * np.log(least)))
        return np.union1d(grid, max(threshold, grid[-1]))[::-1]


@dataclass(frozen=True)
class Outcome:
    """The last fit of a path.

    Attributes:
        significant: The markers that have an effect at the threshold.
        resampling: The arguments by which stability_selection fits the same model.
        levels: Under the logistic loss, the log odds of each trait at the covariates' means.
        background: Under a mixed model, its random effect as one weight per marker and trait.
    """

    fit: Fit
    ratio: float
    scan: Scan
    significant: Indices
    resampling: dict[str, Any]
    null: NullFit | None = None
    levels: Array | None = None
    background: Array | None = None


@dataclass(frozen=True)
class Study:
    """Y has NaN for missing traits. The fits standardise the markers if the scanner does."""

    G: Genotypes
    Y: Array
    traits: tuple[str, ...]
    W: Array | None
    name: str
    build: PenaltyMaker
    stop: Stop
    scanner: Scanner
    tol: float
    progress: Progress | Watcher

    def linear(self) -> Outcome:
        nulls = list(map(LinearNull, self._cohorts()))
        if self.W is None:
            penalty, model = self.build(self.G, self.Y), self._masked()
        else:
            residuals = np.full(self.Y.shape, np.nan)
            for null in nulls:
                residuals[np.ix_(null.rows, null.traits)] = null.noise
            penalty, model = self.build(self.G, residuals), self._masked()
            model |= {"kinship": False, "covariates": self.W}
        scan = self.scanner.scan(nulls, penalty, model["sample_weight"] if self.W is None else None)
        solver = path if self.W is None else mixed_path
        fits = self._path(solver, penalty, self.stop.ratios(scan.threshold), model)
        return self._outcome(fits, scan, model | {"penalty": penalty, "solver": solver})

    def mixed(self, **variances: bool) -> Outcome:
        whitened: list[tuple[MixedModel, Scan]] = []

        def ratios(model: MixedModel, penalty: Penalty) -> Array:
            scan = self.scanner.scan(list(map(MixedNull, model.whiteners)), penalty)
            whitened.append((model, scan))
            return self.stop.ratios(scan.threshold)

        given = self._masked() | variances | {"covariates": self.W}
        fits = self._path(mixed_path, self.build, ratios, given)
        ((model, scan),) = whitened
        outcome = self._outcome(fits, scan, given | {"penalty": fits.penalty, "solver": mixed_path})
        return replace(outcome, null=fits.null, background=_background(model, outcome.fit.coef))

    def logistic(self) -> Outcome:
        """The path has the covariates' fit as an offset. The fits that count are then refined."""
        draws, model = self.scanner.rng.random(len(self.Y)), self._masked()
        model["loss"] = "logistic"
        nulls = [LogisticNull(c, i, draws) for c in self._cohorts() for i in range(len(c.traits))]
        offset, residuals = np.zeros(self.Y.shape), np.full(self.Y.shape, np.nan)
        for null in nulls:
            (t,) = null.traits
            if np.abs(null.y - null.chances).max() < 1e-3:
                raise ValueError(
                    f"the covariates alone separate all cases of {self.traits[t]!r} from its "
                    "controls; leave out the one that repeats the trait"
                )
            offset[null.rows, t], residuals[null.rows, t] = null.log_odds, null.y - null.chances
            model["sample_weight"][:, t] *= null.trait_weight
        penalty = self.build(self.G, residuals)
        model |= {} if self.W is None else {"offset": offset}
        scan = self.scanner.scan(nulls, penalty, model["sample_weight"])
        fits = self._path(path, penalty, self.stop.ratios(scan.threshold), model)
        outcome = self._outcome(fits, scan, model | {"penalty": penalty})
        if self.W is None:
            return replace(outcome, levels=outcome.fit.intercept)
        last, levels = self._refined(outcome.fit, nulls, penalty, model)
        significant, place = outcome.significant, self._place(fits, scan)
        if len(significant):
            is_last = place == len(fits) - 1
            at_threshold = last if is_last else self._refined(fits[place], nulls, penalty, model)[0]
            significant = at_threshold.support
        return replace(outcome, fit=last, significant=significant, levels=levels)

    def warn_of_explained_traits(self) -> None:
        """No marker can be significant for such a trait, which would look like a lack of signal."""
        for cohort in self._cohorts():
            for t in cohort.traits[lengths(cohort.residuals()) < _EXPLAINED * lengths(cohort.Y)]:
                warn_caller(
                    f"the covariates alone explain the trait {self.traits[t]!r}, so no marker can "
                    "have an effect on it; leave out the one that repeats the trait"
                )

    def stability(self, outcome: Outcome, n_runs: int, n_jobs: int | None) -> Array:
        """Each marker's mean frequency. Under STM the maximum is 1 for too many to rank them."""
        return stability_selection(
            self.G,
            n_runs=n_runs,
            random_state=self.scanner.rng,
            n_jobs=n_jobs,
            progress=self.progress,  # type: ignore[arg-type]
            **outcome.resampling | self._options,
        ).mean_score

    def _refined(
        self, start: Fit, nulls: list[LogisticNull], penalty: Penalty, model: dict[str, Any]
    ) -> tuple[Fit, Array]:
        """Fit the covariates and the markers in turn, until the covariates gain nothing more."""
        found, offset = start, model["offset"].copy()
        options = model | self._options | {"offset": offset}
        for _ in range(_MOST_TURNS):
            scores = self.G @ found.coef + found.intercept
            gain, levels = 0.0, found.intercept.copy()
            for null in nulls:
                own = null.rows, null.traits[0]
                before = scores[own] + offset[own]
                after = fitted_log_odds(null.y, null.covariates, before)
                gain += null.trait_weight * (deviance(null.y, before) - deviance(null.y, after)) / 2
                offset[own] += after - before
                levels[null.traits] += offset[own].mean()
            if gain <= 0.1 * self.tol * found.objective * model["sample_weight"].sum():
                return found, levels
            found = fit(self.G, penalty=penalty, lam=found.lam, start=found.coef, **options)
        warn_caller(
            "the effects of the covariates have not converged, because some markers are nearly "
            "collinear with them",
            ConvergenceWarning,
        )
        return replace(found, converged=False), levels

    def _cohorts(self) -> list[Cohort]:
        W = read_covariates(self.W, len(self.Y), True)
        return cohorts(self.Y, W, partial(Spectrum.of_factor, np.empty((len(W), 0))))

    def _masked(self) -> dict[str, Any]:
        return {"y": np.nan_to_num(self.Y), "sample_weight": 1.0 - np.isnan(self.Y)}

    def _path(self, solver: Any, penalty: Any, ratios: Any, model: dict[str, Any]) -> Any:
        most, progress = self.stop.n_markers, self.progress
        if isinstance(progress, Watcher):
            progress = partial(_report_fits, progress.report, self.name)
        options = model | self._options | {"max_features": most and most - 1, "progress": progress}
        return solver(self.G, penalty=penalty, lambdas=ratios, relative=True, **options)

    @property
    def _options(self) -> dict[str, Any]:
        return {"standardize": self.scanner.standardize, "tol": self.tol}

    def _place(self, fits: Path, scan: Scan) -> int:
        """The index of the fit at the threshold, or of the last one if the path ends first."""
        above = np.count_nonzero(self.stop.ratios(scan.threshold) > (scan.threshold or 0))
        return min(int(above), len(fits) - 1)

    def _outcome(self, fits: Path, scan: Scan, resampling: dict[str, Any]) -> Outcome:
        ratio = float(self.stop.ratios(scan.threshold)[len(fits) - 1])
        return Outcome(fits[-1], ratio, scan, fits[self._place(fits, scan)].support, resampling)


def _report_fits(report: Any, name: str, done: int) -> None:
    """Report the fits done. Their total is not known."""
    report(name, done, None)


def _background(model: MixedModel, coef: Array) -> Array:
    """The random effect is K·H⁻¹r with K = Z·Zᵀ/n, so each marker has the weight ZᵀH⁻¹r/n."""
    residuals, solved = model.residuals(coef), np.zeros(model.Y.shape)
    for whitener in model.whiteners:
        own = np.ix_(whitener.cohort.rows, whitener.cohort.traits)
        solved[own] = whitener.precision(residuals[own])
    return (model.X.T @ solved) * (model.scales**2 / len(model.scales))[:, None]


def score_model(
    found: Fit,
    G: Genotypes,
    weights: Array,
    Y: Array,
    levels: Array | None,
    names: tuple[str, ...],
    statuses: dict[str, Status],
) -> Fit:
    """The weights as a model of the markers alone, with the covariates held at their means.

    Y is in the units of the weights. `levels` are the intercepts under the logistic loss.
    """
    classes = None
    if levels is None:
        levels = np.nanmean(Y - G @ weights, axis=0)
    else:
        labels = set(statuses.values())
        classes = np.array(labels.pop() if len(labels) == 1 else Status("control", "case"))
    is_single = len(names) == 1
    return Fit(
        weights[:, 0] if is_single else weights,
        float(levels[0]) if is_single else levels,
        found.lam,
        found.objective,
        found.gap,
        found.converged,
        found.iterations,
        classes,
        (G.features(),),
        found.loss,
        response_names=names,
    )
