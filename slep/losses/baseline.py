"""The baseline hazard of a Cox model, which turns its risk scores into survival curves."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from slep._core.labels import ABSENT, as_labels, label_array, places, quoted
from slep._core.types import Array, Indices, PerSample


@dataclass(frozen=True, eq=False)
class Baseline:
    """The cumulative baseline hazard of a Cox model, which `Fit.survival` uses.

    It holds one step function per task and stratum, called a curve.

    Attributes:
        times: The event times of all curves, in ascending order within each.
        log_hazards: The logarithm of the cumulative hazard at those times, for a risk score of 0.
            In a path it has one row per fit.
        starts: Curve c has the entries from starts[c] to starts[c + 1].
        tasks: The task of each curve.
        strata: The stratum of each curve, or None if y had no strata.
    """

    times: Array
    log_hazards: Array
    starts: Indices
    tasks: Indices
    strata: tuple[Hashable, ...] | None = None

    @property
    def n_columns(self) -> int:
        """The number of columns that y had: 2, or 3 with strata."""
        return 2 if self.strata is None else 3

    def of_fits(self, chosen: int | slice | Indices) -> "Baseline":
        """Return the baseline of the chosen fits of a path."""
        return replace(self, log_hazards=self.log_hazards[chosen].copy())

    def absorbing(self, intercepts: Array) -> "Baseline":
        """Return a baseline that includes these intercepts, given as fits x tasks."""
        if intercepts.shape[1] > 1:
            intercepts = intercepts[:, self.tasks.repeat(np.diff(self.starts))]
        return replace(self, log_hazards=self.log_hazards + intercepts)

    def survival(self, scores: Array, times: Array, strata: PerSample | None, task: int) -> Array:
        """Compute survival probabilities from risk scores. The times become a new last axis."""
        curves, of_samples = np.unique(
            self._curves(strata, scores.shape[-1], task), return_inverse=True
        )
        logs = np.stack([self._log_hazard(curve, times) for curve in curves], axis=-2)
        with np.errstate(over="ignore"):
            return np.exp(-np.exp(logs[..., of_samples, :] + scores[..., None]))

    def _log_hazard(self, curve: int, times: Array) -> Array:
        first = self.starts[curve]
        passed = self.times[first : self.starts[curve + 1]].searchsorted(times, "right")
        return np.where(passed > 0, self.log_hazards[..., first + passed - 1], -np.inf)

    def _curves(self, strata: PerSample | None, m: int, task: int) -> Indices:
        own = np.flatnonzero(self.tasks == task)
        if self.strata is None:
            if strata is not None:
                raise ValueError("strata is given, but the y of the fit had no column of strata")
            return own.repeat(m)
        known = [self.strata[curve] for curve in own]
        if strata is None:
            raise ValueError(
                f"the fit has a baseline for each stratum, {quoted(known)}; give strata, with one "
                "label or one per sample"
            )
        given = label_array(strata, "strata").ravel()
        if len(given) not in (1, m):
            raise ValueError(f"strata has {len(given)} labels for {m} samples; give one per sample")
        found = places(labels := as_labels(given), known)
        if (found == ABSENT).any():
            raise ValueError(
                f"strata holds {quoted([labels[found.argmin()]])}, but the fit saw events only in "
                f"the strata {quoted(known)}"
            )
        return np.broadcast_to(own[found], m)
