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
    """The result of `associate`: a `MarkerTable` of all markers that passed the filters.

    Print it for a summary, or use `to_frame` for the whole table. The attributes that are not
    listed here are those of `MarkerTable`.

    An effect is the change in a trait per copy of the counted allele, in the trait's own units or
    in log odds. A marker's score is the Euclidean norm of its standardised effects on all traits.
    With rank="stability" it is the marker's mean selection frequency instead.

    Attributes:
        samples: The individual IDs of the samples that were used.
        unmatched: The number of given IDs that are not in the PLINK files.
        filtered: The number of markers that the filters removed.
        filtered_samples: The number of samples that the filters removed.
        ratio: The lam that was used, as a fraction of lambda_max.
        converged: Whether the duality gap met tol.
        null: The `NullFit` of a mixed model on the standardised traits, or None for other models.
        threshold: The lam above which permuted traits select a marker only with the probability
            error_rate, as a fraction of lambda_max. If it is 1 or more, no marker is significant.
            None if there were no permutations.
        significant: Whether each marker has an effect at the threshold. None if there is no
            threshold.
        permutations, error_rate: As they were given.
        p_values: One row per marker and one column per trait. Each comes from a test of that marker
            alone, and is not adjusted for multiple testing.
        inflation: The genomic inflation factor of each trait's p-values.
        inflated: In a model without a kinship, the traits whose inflation is above 1.1 and above
            that of every permutation. It suggests related samples or population structure.
        statuses: A dict from each case-control trait to the labels of its controls and cases.
        fit: The polygenic score, as a `Fit` on the markers in their original order. Give it to
            `polygenic_scores`, or keep it with its method `save`.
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
        """Return the table as a dict from column names to arrays."""
        columns = super().columns()
        if self.significant is not None:
            columns["significant"] = self.significant
        if self.p_values is not None:
            columns |= {f"p_{name}": self.p_values[:, t] for t, name in enumerate(self.traits)}
        return columns

    def leading(self) -> dict[str, LabelArray]:
        """As `columns`, but only for the markers that are significant or have a score above 0.

        With several traits, "best_trait" and "best_p" give each marker's smallest p-value.
        """
        columns = self.columns()
        is_shown = (self.score != 0) | columns.get("significant", False)
        heads = [*list(columns)[:5], "significant"]
        if self.p_values is not None and len(self.traits) > 1:
            p_values = np.nan_to_num(self.p_values, nan=1)
            columns["best_trait"] = np.array(self.traits)[p_values.argmin(axis=1)]
            columns["best_p"] = p_values.min(axis=1)
            heads += ["best_trait", "best_p"]
        heads += [f"{kind}_{name}" for name in self.traits for kind in ("effect", "p")]
        return {head: columns[head][is_shown] for head in heads if head in columns}

    @property
    def verdict(self) -> str:
        """One line of text that says how many markers pass the threshold."""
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
        """Join one text per trait into a line. With several traits, each text gets its name."""
        pairs = zip(self.traits, texts, strict=True)
        return texts[0] if len(texts) == 1 else ", ".join(map(" ".join, pairs))

    def _summary(self) -> Summary:
        return self._summary_of(list(self.leading().items())[:10], [self.verdict, *self._notes()])

    def _notes(self) -> list[str]:
        notes = [
            f"{name}: {case} is a case, and {control} a control"
            for name, (control, case) in list((self.statuses or {}).items())[:5]
        ]
        if self.inflation is not None:
            notes += [f"genomic inflation: {self.per_trait([f'{x:.2f}' for x in self.inflation])}"]
        if self.inflated:
            notes += [
                "this inflation is higher than chance explains; if the samples are related or "
                "from several populations, the threshold does not hold, so use lmm-lasso or tgslmm"
            ]
        if self.null:
            notes += [f"heritability: {self.null.describe(self.traits)}"]
        return notes
