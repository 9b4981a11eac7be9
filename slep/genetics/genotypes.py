"""A matrix of allele counts at two bits an entry."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse.linalg import LinearOperator

from slep._core.features import Features, find
from slep._core.labels import check_order, is_numbering, is_pandas, row_labels
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core.arguments import nonnegative, real_array
from slep._ext.designs import genotypes as compiled
from slep.genetics.markers import Markers, Selection, Texts, as_text
from slep.genetics.packing import MISSING, Codes, column_blocks, pack, pack_rows, unpack_rows


class Genotypes(LinearOperator):
    """Samples x markers of allele counts, in which a missing call stands for its marker's mean.

    It serves wherever slep takes a matrix, and takes a quarter of a byte an entry. G[rows, columns]
    holds the same numbers as G, and np.asarray(G) unpacks them all.

    Args:
        counts: Entries of 0, 1 or 2. A missing one is NaN, masked or negative.
        chromosome: One label a marker; by default all are on one.
        position: One number a marker; by default they are in order.
        name: One per marker; by default its column in a DataFrame, or its index.
        samples: One ID per sample; by default its label in a DataFrame, or its index.

    Attributes:
        markers: The name, chromosome, position and alleles of each column.
        samples: The ID of each row.
    """

    def __init__(
        self,
        counts: MatrixLike,
        chromosome: ArrayLike | None = None,
        position: ArrayLike | None = None,
        name: ArrayLike | None = None,
        samples: ArrayLike | None = None,
    ) -> None:
        if is_pandas(counts) and counts.ndim == 2:
            name = list(map(str, counts.columns)) if name is None else name
            samples = list(map(str, counts.index)) if samples is None else samples
        placed = {"chromosome": row_labels(chromosome), "position": row_labels(position)}
        name = None if name is None else as_text(name, "name")
        check_order({"name": None if name is None or name.ndim != 1 else name} | placed)
        try:
            counts = np.asanyarray(counts)
        except ValueError:
            raise ValueError("counts is ragged; each sample needs one entry per marker") from None
        if counts.ndim != 2 or counts.size == 0 or counts.dtype.kind not in "biuf":
            raise ValueError(
                f"counts has shape {counts.shape} and type {counts.dtype}; it must be numbers, "
                "samples x markers"
            )
        m, n = counts.shape
        markers = Markers(
            _labels(name, np.arange(n), "name"),
            _labels(chromosome, np.ones(n, int), "chromosome"),
            _positions(position, n),
            np.full(n, ""),
        )
        blocks = (counts[:, index[0] : index[-1] + 1] for index in column_blocks(m, n))
        self._fill(pack(blocks), markers, _labels(samples, np.arange(m), "samples"))

    @classmethod
    def packed(
        cls, codes: Codes, markers: Markers, samples: Texts, coding: Array | None = None
    ) -> "Genotypes":
        """From the result of `pack`. `coding` gives each marker's number for each of the codes."""
        return object.__new__(cls)._fill(codes, markers, samples, coding)

    def _fill(
        self, codes: Codes, markers: Markers, samples: Texts, coding: Array | None = None
    ) -> "Genotypes":
        super().__init__(np.float64, (len(samples), len(markers)))  # type: ignore[call-arg]
        self._codes, self.markers, self.samples = codes, markers, samples
        if coding is None:
            coding = np.tile(np.arange(4.0), (len(markers), 1))
            coding[:, MISSING] = np.nan_to_num(2 * self.frequency)
        self._coding = coding
        return self

    def features(self) -> "MarkerFeatures":
        """What a fit keeps of these markers."""
        return MarkerFeatures(self.markers.name, self.markers, self._coding)

    @property
    def sample_ids(self) -> Texts | None:
        """The samples, or None if they only have the default numbers."""
        numbers = np.arange(len(self)).astype(str)
        return None if np.isin(self.samples, numbers).all() else self.samples

    def _recounted(self, markers: Markers, columns: Indices, coding: Array | None) -> "Genotypes":
        """These columns as counts of the alleles of `markers`; by default with their own means."""
        swapped = markers.swapped_in(self.markers[columns])
        codes, present = self._codes[columns], pack_rows(np.ones((1, len(self)), np.uint8))
        # The codes 0 and 2 trade places: the high bit flips where the low bit is clear.
        codes[swapped] ^= (~codes[swapped] & present) << 1
        if coding is None:
            coding = self._coding[columns]
            coding[swapped] = 2 - coding[swapped][:, [2, 1, 0, MISSING]]
        return self.packed(codes, markers, self.samples, coding)

    def _tallies(self) -> Indices:
        """How many samples have each of the codes 1, 2 and 3. The padding has code 0."""
        tallies = np.empty((3, self.shape[1]), np.intp)
        for index in column_blocks(*self.shape):
            codes = unpack_rows(self._codes[index])
            for code in (1, 2, MISSING):
                tallies[code - 1, index] = (codes == code).view(np.uint8).sum(1, dtype=np.uint32)
        return tallies

    @property
    def frequency(self) -> Array:
        """The frequency of each counted allele among the calls; NaN if there are none."""
        ones, twos, missing = self._tallies()
        with np.errstate(invalid="ignore"):
            return (ones + 2 * twos) / (2 * (self.shape[0] - missing))

    @property
    def missing_rate(self) -> Array:
        """The share of each marker's calls that are missing."""
        return self._tallies()[-1] / self.shape[0]

    def filter(self, min_maf: float = 0.01, max_missing: float = 0.1) -> "Genotypes":
        """Keep the markers that pass among these samples, and impute with these samples' means.

        Args:
            min_maf: The least frequency of the rarer allele, from 0 to 0.5.
            max_missing: The greatest share of missing calls, from 0 to 1.
        """
        least, most = _share(min_maf, "min_maf", 0.5), _share(max_missing, "max_missing", 1)
        ones, twos, missing = self._tallies()
        counted, alleles = ones + 2 * twos, 2 * (self.shape[0] - missing)
        rarer = np.minimum(counted, alleles - counted) / np.maximum(alleles, 1)
        kept = np.flatnonzero((rarer >= least) & (missing / self.shape[0] <= most))
        if len(kept) == 0:
            raise ValueError(
                f"none of the {self.shape[1]} markers passes min_maf={least:g} and "
                f"max_missing={most:g}; lower the first or raise the second"
            )
        coding = np.tile(np.arange(4.0), (len(kept), 1))
        coding[:, MISSING] = counted[kept] / np.maximum(alleles[kept] / 2, 1)
        return self.packed(self._codes[kept], self.markers[kept], self.samples, coding)

    def rescaled(self, centre: Array, scale: Array) -> "Genotypes":
        """(G - centre)·scale, with one of each a marker. The calls are not copied."""
        coding = (self._coding - centre[:, None]) * scale[:, None]
        return self.packed(self._codes, self.markers, self.samples, coding)

    def __getitem__(self, key: Selection | tuple[Selection, Selection]) -> "Genotypes":
        parts = key if isinstance(key, tuple) else (key, slice(None))
        rows, columns = (np.arange(size)[p] for size, p in zip(self.shape, parts, strict=True))
        if np.ndim(rows) != 1 or np.ndim(columns) != 1 or not (len(rows) and len(columns)):
            raise ValueError(
                "Genotypes take slices, masks or lists of indices that leave a sample and a "
                "marker; for one marker use G.toarray([j])"
            )
        codes = self._codes[columns]
        if not np.array_equal(rows, np.arange(self.shape[0])):
            blocks = column_blocks(self.shape[0], len(columns))
            codes = np.concatenate(
                [pack_rows(unpack_rows(codes[i]).take(rows, axis=1)) for i in blocks]
            )
        return self.packed(codes, self.markers[columns], self.samples[rows], self._coding[columns])

    def toarray(self, columns: Selection = slice(None)) -> Array:
        """These columns, by default all, as doubles."""
        index = np.arange(self.shape[1])[columns].ravel()
        return self.compiled_matrix().dense(index)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return self.toarray().astype(dtype, copy=False)

    def compiled_matrix(self) -> compiled.Genotypes:
        return compiled.Genotypes(self._codes, self._coding, self.shape[0])

    def dot(self, x: MatrixLike) -> MatrixLike:
        if isinstance(x, np.ndarray) and x.ndim and len(x) != self.shape[1]:
            raise ValueError(
                f"the genotypes hold counts of {self.shape[1]} markers, but the factor after them "
                f"has shape {x.shape}; it needs one row per marker"
            )
        return super().dot(x)

    def _matmat(self, X: Array) -> Array:
        used, matrix = np.flatnonzero(X.any(axis=1)), self.compiled_matrix()
        products = (matrix.dense(used[i]) @ X[used[i]] for i in column_blocks(len(self), len(used)))
        return sum(products, np.zeros((len(self), X.shape[1])))

    def _rmatmat(self, R: Array) -> Array:
        matrix = self.compiled_matrix()
        return np.vstack([matrix.dense(index).T @ R for index in column_blocks(*self.shape)])

    def _rmatvec(self, r: Array) -> Array:
        return self._rmatmat(r.reshape(-1, 1))

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<Genotypes of {self.shape[0]} samples at {self.shape[1]} markers>"


@dataclass(frozen=True, eq=False)
class MarkerFeatures(Features):
    """The markers of a fit, and the number that stood for each of their codes, missing included."""

    markers: Markers
    coding: Array

    def take(self, A: MatrixLike, given: Features, used: Indices, name: str) -> MatrixLike:
        if not isinstance(A, Genotypes) or len(used) == 0:
            return super().take(A, given, used, name)
        return A._recounted(self.markers[used], self._find(A, used, name), self.coding[used])

    def arrange(self, A: MatrixLike, given: Features, name: str) -> MatrixLike:
        if not isinstance(A, Genotypes):
            return super().arrange(A, given, name)
        return A._recounted(self.markers, self._find(A, np.arange(len(self.names)), name), None)

    def needed_for(self, used: Indices) -> Indices:
        """The markers that a saved model must list, so that `take` finds these ones as before."""
        names = set(self.names[used].tolist())
        alike = self.markers.called(names)
        keys = self.markers[alike].keys_beside(self.markers[:0])[0]
        counts = Counter(keys)
        if any(counts[keys[j]] > 1 for j in alike.searchsorted(used)):
            return np.arange(len(self.names))
        return np.union1d(used, self.markers.called(names - {"."}))

    def _find(self, G: Genotypes, used: Indices, name: str) -> Indices:
        ours, theirs = self.markers, G.markers
        if ours.equals(theirs):
            return used
        if is_numbering(ours.name) or is_numbering(theirs.name):
            return find(*ours.keys_beside(theirs), used, name)
        # A model uses few markers, and the names of the others need no keys.
        needed = set(ours.name[used].tolist())
        here, there = ours.called(needed), theirs.called(needed)
        return there[find(*ours[here].keys_beside(theirs[there]), here.searchsorted(used), name)]


def _labels(given: ArrayLike | None, default: Indices, name: str) -> Texts:
    labels = as_text(default if given is None else given, name)
    _check_length(labels.shape, len(default), name)
    return labels


def _positions(given: ArrayLike | None, n: int) -> Array:
    positions = np.array(real_array(np.arange(n) if given is None else given, "position"))
    _check_length(positions.shape, n, "position")
    return positions


def _check_length(shape: tuple[int, ...], length: int, name: str) -> None:
    if shape != (length,):
        raise ValueError(f"{name} has shape {shape}; it needs {length} entries")


def _share(value: float, name: str, most: float) -> float:
    share = nonnegative(value, name)
    if share > most:
        raise ValueError(f"{name} is {share:g}; it must be from 0 to {most:g}")
    return share
