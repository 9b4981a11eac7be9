"""Trees of markers from linkage disequilibrium (Zhang et al., 2018)."""

import numpy as np

from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core.arguments import choice, real_array, switch, vector
from slep.genetics.columns import as_columns, check_markers, normalised_columns
from slep.genetics.genotypes import Genotypes
from slep.genetics.markers import as_text
from slep.genetics.packing import column_blocks
from slep.penalties import Tree
from slep.solve.progress import steps

THRESHOLDS = (0.01, 0.1, 0.5)


class _GenomeMap:
    """Markers in genome order, those of unknown position last within each chromosome."""

    def __init__(
        self, X: MatrixLike, chromosome: ArrayLike | None, position: ArrayLike | None
    ) -> None:
        n = X.shape[1]
        if chromosome is None:
            chromosome = X.markers.chromosome if isinstance(X, Genotypes) else np.ones(n, int)
        if position is None:
            position = X.markers.position if isinstance(X, Genotypes) else np.arange(n)
        chromosome, position = as_text(chromosome, "chromosome"), real_array(position, "position")
        if chromosome.shape != (n,) or position.shape != (n,):
            raise ValueError(
                f"chromosome has shape {chromosome.shape} and position {position.shape}; each "
                f"needs {n} entries, one per marker"
            )
        self.order = np.lexsort((position, chromosome))
        self.chromosome, self.position = chromosome[self.order], position[self.order]

    def links(self, X: MatrixLike) -> Array:
        """r² of each marker and the next; -1 where no run may pass."""
        squares = np.full(len(self.order), -1.0)
        m, columns = X.shape[0], normalised_columns(X, standardize=True)
        for index in steps(list(column_blocks(m, len(self.order) - 1)), "linkage"):
            block = columns(self.order[index[0] : index[-1] + 2])
            squares[index] = (np.einsum("ij,ij->j", block[:, :-1], block[:, 1:]) / m) ** 2
        apart = (self.chromosome[:-1] != self.chromosome[1:]) | np.isnan(self.position[1:])
        squares[:-1][apart] = -1
        return squares

    def preceding(self, other: "_GenomeMap") -> Indices:
        """For each of the other's markers, the last of ours at or before it; -1 if none is."""
        found = np.full(len(other.order), -1)
        for name in np.intersect1d(self.chromosome, other.chromosome):
            ours = np.flatnonzero((self.chromosome == name) & ~np.isnan(self.position))
            theirs = np.flatnonzero((other.chromosome == name) & ~np.isnan(other.position))
            before = np.searchsorted(self.position[ours], other.position[theirs], "right")
            found[theirs] = np.append(-1, ours)[before]
        return found


def ld_layers(
    X: MatrixLike,
    thresholds: ArrayLike = THRESHOLDS,
    *,
    chromosome: ArrayLike | None = None,
    position: ArrayLike | None = None,
    reference: Genotypes | None = None,
) -> Indices:
    """Split the genome into runs of linked markers, once for each threshold of r².

    A run is a stretch of neighbouring markers in which the squared correlation of every adjacent
    pair reaches the threshold. The arguments are those of `ld_tree`.

    Returns:
        An array with one row per threshold and one column per marker. Each entry is the number of
        the marker's run, counted from 0 along the genome. It is -1 if no run of the reference
        covers the marker.
    """
    check_markers(X, chromosome=chromosome, position=position)
    X, levels = as_columns(X, "X"), vector(thresholds, "thresholds")
    if (np.diff(levels, prepend=-1e-300) <= 0).any() or (levels > 1).any():
        raise ValueError(f"thresholds is {levels}; it must be increasing values of r², in [0, 1]")
    study = _GenomeMap(X, chromosome, position)
    if reference is None:
        links, nearest = study.links(X), np.arange(X.shape[1])
        at_marker = np.ones(X.shape[1], bool)
    else:
        panel = _panel_map(reference, study)
        links, nearest = panel.links(reference), panel.preceding(study)
        at_marker = panel.position[nearest] == study.position
    labels = np.empty((len(levels), X.shape[1]), np.intp)
    for layer, level in zip(labels, levels, strict=True):
        joined = links >= level * (1 - 1e-12)  # equal markers reach a threshold of 1
        runs = np.append(0, np.cumsum(~joined))
        spanned = (nearest >= 0) & (at_marker | joined[nearest])
        layer[study.order] = np.where(spanned, runs[nearest], -1)
    return labels


def ld_tree(
    X: MatrixLike,
    thresholds: ArrayLike = THRESHOLDS,
    *,
    chromosome: ArrayLike | None = None,
    position: ArrayLike | None = None,
    reference: Genotypes | None = None,
    weights: str = "unit",
    merge: bool = True,
) -> Tree:
    """Build a tree penalty from linkage disequilibrium, as in STM (Zhang et al., 2018).

    Its groups are the nested runs of linked markers that `ld_layers` finds, and the single markers.
    Linked markers then tend to be selected together.

    Args:
        X: `Genotypes`, or a matrix with one row per sample. The markers may be in any order.
        thresholds: Increasing values of r², one per layer of the tree (default 0.01, 0.1, 0.5).
        chromosome: One label per marker (default those of the genotypes, or else one for all). No
            run crosses from one chromosome to another.
        position: One position per marker (default those of the genotypes, or else the column's
            index). A marker whose position is NaN is linked to no other.
        reference: The `Genotypes` of a reference panel, in which the runs are found instead of in
            X. Each run then takes the markers of X between its first and last position.
        weights: "unit" (the default) gives each group the weight 1, and "sqrt" the square root of
            its size.
        merge: Whether equal groups in different layers become one, with their weights added
            (default True). The penalty is the same, but faster.

    Returns:
        A `slep.penalties.Tree`.
    """
    choice(weights, "weights", ("unit", "sqrt"))
    layers = ld_layers(X, thresholds, chromosome=chromosome, position=position, reference=reference)
    order, n = _GenomeMap(as_columns(X, "X"), chromosome, position).order, layers.shape[1]
    spans = []
    for labels in (np.arange(n), *layers[::-1, order]):
        firsts = np.flatnonzero(np.diff(labels, prepend=-2))
        spans.append((np.diff(firsts, append=n) * n + firsts)[labels[firsts] >= 0])
    keys, counts = np.unique(np.concatenate(spans), return_counts=True)
    if not switch(merge, "merge"):
        keys, counts = np.repeat(keys, counts), np.ones(counts.sum(), np.intp)
    sizes, firsts = np.divmod(keys, n)
    groups = [order[first : first + size] for first, size in zip(firsts, sizes, strict=True)]
    return Tree(groups, counts * (np.sqrt(sizes) if weights == "sqrt" else 1.0))


def _panel_map(reference: Genotypes, study: _GenomeMap) -> _GenomeMap:
    if not isinstance(reference, Genotypes):
        raise ValueError(
            f"reference is a {type(reference).__name__}; it must be Genotypes, with the "
            "chromosome and position of each marker"
        )
    panel = _GenomeMap(reference, None, None)
    if not np.isin(study.chromosome, panel.chromosome).any():
        raise ValueError(
            f"reference names its chromosomes like {str(panel.chromosome[0])!r} and X like "
            f"{str(study.chromosome[0])!r}, with none in common; name them alike"
        )
    return panel
