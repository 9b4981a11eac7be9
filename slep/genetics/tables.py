"""Markers, ranked by a score."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from slep._core.display import Displayed, Summary
from slep._core.extras import require
from slep._core.types import Array, ArrayLike, Indices, LabelArray
from slep._ext.core.arguments import finite_array, vector
from slep.genetics.columns import check_markers
from slep.genetics.genotypes import Genotypes
from slep.genetics.markers import Markers

if TYPE_CHECKING:
    from pandas import DataFrame

TraitNames: TypeAlias = str | Iterable[Hashable]


@dataclass(frozen=True, eq=False, repr=False)
class MarkerTable(Displayed):
    """One row a marker, with the highest score first. Printing it shows the first ten.

    Attributes:
        markers: The name, chromosome, position and counted allele of each.
        score: What ranks them. It is not a p-value.
        index: Each marker's column in the genotypes.
        effects: Markers x traits, or None.
        traits: The names of the columns of effects.
        score_name: What the score is.
    """

    markers: Markers
    score: Array
    index: Indices
    effects: Array | None
    traits: tuple[str, ...]
    score_name: str

    def __len__(self) -> int:
        return len(self.score)

    def columns(self) -> dict[str, LabelArray]:
        """The table, by the heads of its columns."""
        markers, effects = self.markers, () if self.effects is None else self.effects.T
        return {
            "marker": markers.name,
            "chromosome": markers.chromosome,
            "position": markers.position,
            "allele": markers.allele,
            "score": self.score,
        } | {f"effect_{name}": column for name, column in zip(self.traits, effects, strict=True)}

    def to_frame(self) -> DataFrame:
        """The table as a pandas DataFrame."""
        return require("pandas", "genetics").DataFrame(self.columns())

    def _summary(self) -> Summary:
        columns = [
            [head, *(f"{value:.0f}" if head == "position" else value for value in values[:10])]
            for head, values in list(self.columns().items())[:9]
        ]
        count = f"{len(self)} markers, {np.count_nonzero(self.score)} with a score"
        return Summary(table=list(zip(*columns, strict=True)), below=[count, *self._notes()])

    def _notes(self) -> list[str]:
        return []


def marker_table(
    genotypes: Genotypes,
    score: ArrayLike,
    effects: ArrayLike | None = None,
    traits: TraitNames | None = None,
    score_name: str = "score",
) -> MarkerTable:
    """Rank markers by any score, such as that of stability_selection. Ties keep their order.

    Args:
        genotypes: They name and place the markers.
        score: One a marker.
        effects: One a marker, or markers x traits, such as a fit's coef.
        traits: One name a column of effects.
        score_name: The label of a plot's axis.
    """
    if not isinstance(genotypes, Genotypes):
        raise ValueError(f"genotypes is a {type(genotypes).__name__}; it must be Genotypes")
    check_markers(genotypes, score=score, effects=effects)
    values = vector(score, "score", genotypes.shape[1], "marker")
    order = np.argsort(-values, kind="stable")
    names: tuple[str, ...] = ()
    ranked = None
    if effects is not None:
        ranked = finite_array(effects, "effects")
        if ranked.shape[:1] != values.shape:
            raise ValueError(f"effects has shape {ranked.shape}; it needs one row a marker")
        ranked = ranked.reshape(len(values), -1)[order]
        names = trait_names(traits, ranked.shape[1])
    return MarkerTable(genotypes.markers[order], values[order], order, ranked, names, score_name)


def trait_names(traits: TraitNames | None, count: int) -> tuple[str, ...]:
    given = range(count) if traits is None else [traits] if isinstance(traits, str) else traits
    names = tuple(map(str, given))
    if len(names) != count or len(set(names)) != count:
        raise ValueError(f"traits is {names!r:.80}; it needs {count} different names, one a trait")
    return names
