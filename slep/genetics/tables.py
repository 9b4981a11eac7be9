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
    """A table of markers, ranked with the highest score first; see `marker_table`.

    Printing it shows the first ten rows. `slep.plot.manhattan` draws it.

    Attributes:
        markers: The name, chromosome, position and counted allele of each row, as `Markers`.
        score: The score of each row. It is not a p-value.
        index: The column of each row's marker in the genotypes.
        effects: The effects, with one row per marker and one column per trait, or None.
        traits: The names of the columns of effects.
        score_name: What the score measures.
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
        """Return the table as a dict from column names to arrays."""
        markers, effects = self.markers, () if self.effects is None else self.effects.T
        return {
            "marker": markers.name,
            "chromosome": markers.chromosome,
            "position": markers.position,
            "allele": markers.allele,
            "score": self.score,
        } | {f"effect_{name}": column for name, column in zip(self.traits, effects, strict=True)}

    def to_frame(self) -> DataFrame:
        """Return the table as a pandas DataFrame."""
        return require("pandas", "genetics").DataFrame(self.columns())

    def _summary(self) -> Summary:
        return self._summary_of(list(self.columns().items())[:9], [])

    def _summary_of(self, shown: list[tuple[str, LabelArray]], notes: list[str]) -> Summary:
        columns = [
            [head, *(map(_position, values[:10]) if head == "position" else values[:10])]
            for head, values in shown
        ]
        table = list(zip(*columns, strict=True)) if len(columns[0]) > 1 else []
        count = f"{len(self)} markers, {np.count_nonzero(self.score)} with a score"
        return Summary(table=table, below=[count, *notes])


def _position(base_pairs: float) -> str:
    return "" if np.isnan(base_pairs) else f"{base_pairs:.0f}"


def marker_table(
    genotypes: Genotypes,
    score: ArrayLike,
    effects: ArrayLike | None = None,
    traits: TraitNames | None = None,
    score_name: str = "score",
) -> MarkerTable:
    """Rank markers by any score, such as the selection frequency. Ties keep their order.

    Args:
        genotypes: The `Genotypes` that give the names and positions of the markers.
        score: One number per marker. Higher is better.
        effects: One effect per marker, or one column per trait, such as a fit's coef (default
            none).
        traits: One name per column of effects (default their indices).
        score_name: What the score measures, for the axis of a plot (default "score").

    Returns:
        A `MarkerTable`.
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
            raise ValueError(f"effects has shape {ranked.shape}; it needs one row per marker")
        ranked = ranked.reshape(len(values), -1)[order]
        names = trait_names(traits, ranked.shape[1])
    return MarkerTable(genotypes.markers[order], values[order], order, ranked, names, score_name)


def trait_names(traits: TraitNames | None, count: int) -> tuple[str, ...]:
    given = range(count) if traits is None else [traits] if isinstance(traits, str) else traits
    names = tuple(map(str, given))
    if len(names) != count or len(set(names)) != count:
        raise ValueError(
            f"traits is {names!r:.80}; it needs {count} different names, one per trait"
        )
    return names
