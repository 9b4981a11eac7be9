"""What an association study found."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from slep._core.display import Summary, counted
from slep._core.types import Array, LabelArray
from slep.genetics.markers import Texts
from slep.genetics.null_model import NullFit
from slep.genetics.statuses import Status
from slep.genetics.tables import MarkerTable
from slep.solve import Fit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Association(MarkerTable):
    """A MarkerTable of the markers that passed the filters, with a record of the run.

    An effect is the change of a trait, in its own units or in log odds, for each copy of the
    counted allele. The score is the length of a marker's effects in standard deviations of the
    traits and the marker, or else its mean frequency in stability selection.

    Attributes:
        samples: The individual IDs that were used.
        unmatched: How many of the given IDs are not in the PLINK files.
        filtered, filtered_samples: How many markers and samples the filters removed.
        ratio: The lam that was used, over lambda_max.
        converged: Whether the duality gap met tol.
        null: The NullFit of a mixed model on the standardised traits, or None.
        threshold: The lam that permuted traits reach with the chance `error_rate`, over lambda_max.
            From 1 on, no marker passes it. None if there were no permutations.
        significant: Whether each marker has an effect at the threshold, or None.
        permutations, error_rate: As they were given.
        p_values: Markers x traits, each from a test of that marker alone, and not adjusted.
        inflation: The genomic inflation of each trait's p-values.
        inflated: The traits whose inflation is above 1.1 and above that of every permutation, in a
            model without a kinship.
        statuses: The labels of the controls and the cases, for each trait with two values.
        fit: The polygenic score, as a Fit on the markers in their original order. It has `save`.
    """

    samples: Texts
    unmatched: int
    filtered: int
    ratio: float
    converged: bool
    null: NullFit | None
    filtered_samples: int = 0
    threshold: float | None = None
    significant: NDArray[np.bool_] | None = None
    permutations: int = 0
    error_rate: float | None = None
    p_values: Array | None = None
    inflation: Array | None = None
    inflated: tuple[str, ...] = ()
    statuses: Mapping[str, Status] | None = None
    fit: Fit | None = None

    def columns(self) -> dict[str, LabelArray]:
        """The table, by the heads of its columns."""
        columns = super().columns()
        if self.significant is not None:
            columns["significant"] = self.significant
        if self.p_values is not None:
            columns |= {f"p_{name}": self.p_values[:, t] for t, name in enumerate(self.traits)}
        return columns

    def leading(self) -> dict[str, LabelArray]:
        """The markers that have a score or are significant. Each trait's two columns are paired."""
        columns = self.columns()
        is_shown = (self.score != 0) | columns.get("significant", False)
        heads = [*list(columns)[:5], "significant"]
        heads += [f"{kind}_{name}" for name in self.traits for kind in ("effect", "p")]
        return {head: columns[head][is_shown] for head in heads if head in columns}

    @property
    def verdict(self) -> str:
        """What the permutations say, in one line."""
        if self.significant is None or self.threshold is None:
            return "there is no threshold, so the markers may be noise"
        level = (
            f"the {100 * (self.error_rate or 0):g}% threshold of {self.permutations:,} permutations"
        )
        count = int(np.count_nonzero(self.significant))
        text = f"{counted(count, 'marker')} {'passes' if count == 1 else 'pass'} {level}"
        if self.ratio > self.threshold * (1 + 1e-9):
            return f"{text}, and the path ended before it"
        text = text if count else f"no marker passes {level}"
        beyond = int(np.count_nonzero((self.score != 0) & ~self.significant))
        return f"{text}; {beyond:,} {'more ' if count else ''}may be noise" if beyond else text

    def per_trait(self, texts: list[str]) -> str:
        """One text per trait in one line, with their names if there are several."""
        pairs = zip(self.traits, texts, strict=True)
        return texts[0] if len(texts) == 1 else ", ".join(map(" ".join, pairs))

    def _summary(self) -> Summary:
        shown = list(self.leading().items())[:10]
        columns = [
            [head, *(f"{value:.0f}" if head == "position" else value for value in values[:10])]
            for head, values in shown
        ]
        table = list(zip(*columns, strict=True)) if len(columns[0]) > 1 else []
        count = f"{len(self)} markers, {np.count_nonzero(self.score)} with a score"
        return Summary(table=table, below=[count, self.verdict, *self._notes()])

    def _notes(self) -> list[str]:
        notes = [
            f"{name}: {case} is a case, and {control} a control"
            for name, (control, case) in list((self.statuses or {}).items())[:5]
        ]
        if self.inflation is not None:
            notes += [f"genomic inflation: {self.per_trait([f'{x:.2f}' for x in self.inflation])}"]
        if self.inflated:
            notes += [
                "this is more than chance; if the samples are related or from several populations, "
                "the threshold does not hold, so use lmm-lasso or tgslmm"
            ]
        if self.null:
            notes += [f"heritability: {self.null.describe(self.traits)}"]
        return notes
