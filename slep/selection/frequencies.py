"""Count how often half-samples select each feature, whichever solver made their paths."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.display import MOST_ROWS, Displayed, Summary
from slep._core.extras import require
from slep._core.types import Array, Indices, LabelArray
from slep._ext.certified.tally import table_places
from slep._ext.core import arguments
from slep.selection import bounds
from slep.selection.draws import Sampler
from slep.selection.workers import Workers
from slep.solve.summaries import left_out

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Displayed):
    """The result of `stability_selection`: how often each feature was selected.

    Print it for a summary. `selected` lists the stable features. To try another threshold without
    new fits, use `dataclasses.replace(result, threshold=0.8)`.

    Attributes:
        frequencies: The fraction of the runs that selected each feature, with one row per feature
            and one column per lambda.
        entry_frequencies: The same for each response or task, with the shape (features, responses,
            lambdas).
        lambdas: The weights of the penalty that each run used.
        relative: Whether they are fractions of each run's own lambda_max.
        q: The mean number of features that a run selected anywhere on its path.
        n_runs: The number of runs, each on one half of the samples.
        pairs: Whether the halves came in complementary pairs.
        threshold: The score that a feature needs to be selected.
        score: "max" or "mean": how a feature's frequencies along the path become its score.
        feature_names: The names of the columns, or None if A had none.
        left_out: The names of the columns that were left out because they hold IDs.
        uncounted: The indices of those columns and of the unpenalised ones. They are never or
            always in the model, so they count neither in q nor in the error bounds.
    """

    frequencies: Array
    entry_frequencies: Array
    lambdas: Array
    relative: bool
    q: float
    n_runs: int
    pairs: bool
    threshold: float = 0.6
    score: str = "max"
    feature_names: LabelArray | None = None
    left_out: tuple[Hashable, ...] = ()
    uncounted: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        check_rule(self.threshold, self.score)

    @cached_property
    def max_score(self) -> Array:
        """Each feature's highest frequency along the path."""
        return self.frequencies.max(axis=1)

    @cached_property
    def mean_score(self) -> Array:
        """Each feature's mean frequency along the path. It can rank those whose maximum is 1."""
        return self.frequencies.mean(axis=1)

    @property
    def scores(self) -> Array:
        """Each feature's score: `max_score` or `mean_score`, as `score` says."""
        return self.max_score if self.score == "max" else self.mean_score

    @property
    def selected(self) -> Indices:
        """The indices of the features whose score reaches the threshold, in ascending order."""
        return np.flatnonzero(self.scores >= self.threshold - 1e-12)

    @property
    def selected_names(self) -> list[Any]:
        """The names of the selected features, or their indices if they have no names."""
        return self._names[self.selected].tolist()

    @property
    def ranking(self) -> Indices:
        """The indices of all features, highest score first. The other score breaks ties."""
        return np.lexsort((-self.max_score, -self.mean_score, -self.scores))

    @property
    def error_bound(self) -> float:
        """A bound on the expected number of false selections; Inf if the threshold is ½ or less.

        `slep.selection.error_bound` gives the formula and its assumptions.
        """
        return self._bound(None)

    @property
    def is_bound_informative(self) -> bool:
        """Whether `error_bound` is below the number of selected features."""
        return self.error_bound < len(self.selected)

    @property
    def unimodal_error_bound(self) -> float:
        """The tighter bound of Shah and Samworth (2013). Without pairs it is `error_bound`."""
        return self._bound(self.n_runs // 2 if self.pairs else None)

    def _bound(self, pairs: int | None) -> float:
        # The mean is at most the maximum, so the bound covers both scores.
        if self.threshold <= 0.5:
            return math.inf
        candidates = max(len(self.frequencies) - len(self.uncounted), 1)
        return bounds.error_bound(self.q, self.threshold, candidates, pairs)

    @property
    def _names(self) -> LabelArray:
        return np.arange(len(self.scores)) if self.feature_names is None else self.feature_names

    def to_frame(self) -> "pandas.DataFrame":
        """Return the scores as a DataFrame, one row per feature, in the order of `ranking`."""
        columns: Any = {"max_score": self.max_score, "mean_score": self.mean_score}
        columns["selected"] = np.isin(np.arange(len(self.scores)), self.selected)
        return require("pandas", "files").DataFrame(columns, self._names).iloc[self.ranking]

    def _summary(self) -> Summary:
        count = len(self.selected)
        bound = f", error_bound = {self.error_bound:.3g}" if self.is_bound_informative else ""
        title = (
            f"Stability of {self.n_runs} runs: {count:,} of {len(self.scores):,} features have a "
            f"{self.score} frequency of {self.threshold:g} or more"
        )
        # The first few that fall short show how clear the cut is.
        shown = self.ranking[: min(count + 3, MOST_ROWS)]
        table: list[list[Any]] = [["feature", "max_score", "mean_score", "selected"]]
        table += [
            [str(name), self.max_score[j], self.mean_score[j], "yes" if place < count else "no"]
            for place, (j, name) in enumerate(zip(shown, self._names[shown], strict=True))
        ]
        below = []
        if count > len(shown):
            below.append(f"these are the first {len(shown)}; to_frame() has all")
        return Summary([title, f"q = {self.q:.3g}{bound}", *left_out(self.left_out)], table, below)


def check_rule(threshold: float, score: str = "max") -> float:
    arguments.choice(score, "score", ("max", "mean"))
    share = arguments.scalar(threshold, "threshold")
    if not 0 < share <= 1:
        raise ValueError(
            f"threshold is {share:g}; it is a fraction of the runs, above 0 and at most 1"
        )
    return share


class Supports(NamedTuple):
    """Fit i of a path has the non-zero entries[offsets[i]:offsets[i + 1]] of its n x k matrix."""

    offsets: Indices
    entries: Indices


class Survey:
    """The settings of a stability selection of n features, as `stability_selection` takes them."""

    def __init__(
        self,
        n: int,
        n_runs: int,
        threshold: float,
        score: str,
        max_features: int | None,
        false_positives: float | None,
        pairs: bool | None,
        uncounted: tuple[int, ...] = (),
    ) -> None:
        self.uncounted = uncounted
        self.n, self.n_runs, self.score = n, n_runs, score
        self.threshold = check_rule(threshold, score)
        self.pairs = n_runs % 2 == 0 if pairs is None else arguments.switch(pairs, "pairs")
        if self.pairs and n_runs % 2:
            raise ValueError(f"pairs needs an even number of runs, not {n_runs}")
        self.most = None
        if max_features is not None:
            self.most = arguments.count(max_features, "max_features", 1)
        if false_positives is not None:
            self._meet(arguments.nonnegative(false_positives, "false_positives"))

    def _meet(self, bound: float) -> None:
        """Cut the paths where the bound needs it."""
        n = max(self.n - len(self.uncounted), 1)
        most = math.floor(bounds.q_for(self.threshold, bound, n) + 1e-9) if bound else 0
        if most == 0:
            raise ValueError(
                f"false_positives is {bound:g}, which cannot be met: at this threshold even one "
                f"feature per run gives {bounds.error_bound(1, self.threshold, n):.3g}"
            )
        self.most = min(most, self.most or most)

    def run(
        self,
        supports: Callable[[Indices], Supports],
        k: int,
        lambdas: Array,
        order: Indices,
        sampler: Sampler,
        workers: Workers,
        **labels: Any,
    ) -> Stability:
        """`supports` gives the path of a half-sample at lambdas[order], sparsest first."""
        n, length = self.n, len(order)
        features = np.zeros(n * length)
        entries = features if k == 1 else np.zeros(n * k * length)
        sizes = []

        def count(run: tuple[Indices, Indices | None, int]) -> None:
            features[run[0]] += 1
            if run[1] is not None:
                entries[run[1]] += 1
            sizes.append(run[2])

        is_counted = ~np.isin(np.arange(n), self.uncounted)
        job = partial(_selections, supports, order, k, self.most or n, is_counted)
        workers.run(job, sampler.halves(self.n_runs, self.pairs), self.n_runs, count)
        for table in (features,) if k == 1 else (features, entries):
            table /= self.n_runs
        return Stability(
            features.reshape(n, length),
            entries.reshape(n, k, length),
            lambdas,
            q=float(np.mean(sizes)),
            n_runs=self.n_runs,
            pairs=self.pairs,
            threshold=self.threshold,
            score=self.score,
            uncounted=self.uncounted,
            **labels,
        )


def _selections(
    supports: Callable[[Indices], Supports],
    order: Indices,
    k: int,
    most: int,
    is_counted: NDArray[np.bool_],
    rows: Indices,
) -> tuple[Indices, Indices | None, int]:
    return table_places(*supports(rows), order, k, most, is_counted)
