"""A matrix of allele counts that takes two bits per entry."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse.linalg import LinearOperator

from slep._core.features import Features, find
from slep._core.labels import check_order, is_numbering, is_pandas, row_labels
from slep._core.limits import check_fits
from slep._core.sparse import densified
from slep._core.threads import thread_count
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core.arguments import real_array
from slep._ext.designs import genotypes as compiled
from slep.genetics import quality
from slep.genetics.calls import SWAPPED, Calls
from slep.genetics.markers import Markers, Selection, Texts, as_text
from slep.genetics.packing import MISSING, column_blocks, from_quarters, pack


class Genotypes(LinearOperator):
    """A matrix of allele counts, with one row per sample and one column per marker.

    Use it wherever slep takes a matrix. It needs two bits per entry. A missing call counts as the
    mean of its marker. To get one from files, use `read_plink`.

    `G[rows, columns]` selects samples and markers without copying the calls, and keeps the means of
    G for missing calls. `np.asarray(G)` unpacks everything into floats.

    Args:
        counts: A matrix of 0, 1 and 2. A missing call is NaN, masked or negative.
        chromosome: One label per marker. By default all are on one chromosome.
        position: One position per marker, in base pairs (default its index).
        name: One name per marker (default its column name in a DataFrame, or else its index).
        samples: One ID per sample (default its row label in a DataFrame, or else its index).

    Attributes:
        markers: The name, chromosome, position and alleles of each column, as `Markers`.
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
        calls = Calls.of([pack(blocks)], np.arange(m))
        self._fill(calls, markers, _labels(samples, np.arange(m), "samples"))

    @classmethod
    def packed(
        cls, calls: Calls, markers: Markers, samples: Texts, coding: Array | None = None
    ) -> "Genotypes":
        """Build genotypes from calls that are already packed. This is for slep's own readers.

        `coding` has one row per marker, with the number that stands for each of the four calls.
        """
        return object.__new__(cls)._fill(calls, markers, samples, coding)

    def _fill(
        self, calls: Calls, markers: Markers, samples: Texts, coding: Array | None = None
    ) -> "Genotypes":
        super().__init__(np.float64, (len(samples), len(markers)))  # type: ignore[call-arg]
        self._calls, self.markers, self.samples = calls, markers, samples
        if coding is None:
            coding = np.tile(np.arange(4.0), (len(markers), 1))
            coding[:, MISSING] = np.nan_to_num(quality.mean_counts(calls.tallies))
        self._coding = coding
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("_calls", "markers", "samples", "_coding")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        m, calls = len(state["samples"]), state.get("_calls")
        calls = calls or Calls.of([from_quarters(state["_codes"], m)], np.arange(m))
        self._fill(calls, state["markers"], state["samples"], state["_coding"])

    def copy(self) -> "Genotypes":
        """Return a copy that holds its own calls in memory, and so needs no file."""
        return self.packed(self._calls.in_memory(), self.markers, self.samples, self._coding)

    def features(self) -> "MarkerFeatures":
        """Return what a fit keeps of these markers, to find them in new genotypes."""
        return MarkerFeatures(self.markers.name, self.markers, self._coding)

    @property
    def sample_ids(self) -> Texts | None:
        """The IDs of the samples, or None if they only have the default numbers."""
        # Not np.isin: on texts it aborts the process if that ends while a thread is inside.
        numbers = set(map(str, range(len(self))))
        return None if numbers.issuperset(self.samples.tolist()) else self.samples

    def _recounted(self, markers: Markers, columns: Indices, coding: Array | None) -> "Genotypes":
        """These columns as counts of the alleles of `markers`; by default with their own means."""
        swapped = markers.swapped_in(self.markers[columns])
        if coding is None:
            coding = self._coding[columns]
            coding[swapped] = 2 - coding[swapped][:, SWAPPED]
        calls = self._calls.of_markers(columns).swapping(swapped)
        return self.packed(calls, markers, self.samples, coding)

    @property
    def frequency(self) -> Array:
        """The frequency of each marker's counted allele; NaN if all its calls are missing."""
        return quality.mean_counts(self._calls.tallies) / 2

    @property
    def missing_rate(self) -> Array:
        """The fraction of each marker's calls that are missing."""
        return self._calls.tallies[:, MISSING] / self.shape[0]

    @property
    def hardy_weinberg(self) -> Array:
        """Each marker's p-value in the exact test of Hardy-Weinberg equilibrium."""
        return quality.equilibrium(self._calls.tallies)

    @property
    def sample_missing_rate(self) -> Array:
        """The fraction of each sample's calls that are missing."""
        return self._calls.per_sample(MISSING) / self.shape[1]

    @property
    def heterozygosity(self) -> Array:
        """The fraction of each sample's calls that are 1, leaving out chromosomes X, Y and MT."""
        return quality.heterozygosity(self._calls, self.markers.chromosome)

    def passing_samples(
        self, max_sample_missing: float = 1, heterozygosity_sd: float | None = None
    ) -> Indices:
        """Find the samples that pass quality control. Do this before you filter the markers.

        Args:
            max_sample_missing: The highest allowed fraction of missing calls (default 1, no
                filter).
            heterozygosity_sd: Leave out samples whose heterozygosity is more than this many
                standard deviations from the mean of those that pass the first test. 3 is usual. By
                default there is no such filter.

        Returns:
            The indices of the rows that pass. Use them on both the genotypes and the traits.
        """
        limits = max_sample_missing, heterozygosity_sd
        return quality.passing_samples(self._calls, self.markers.chromosome, *limits)

    def filter(
        self, min_maf: float = 0.01, max_missing: float = 0.1, min_hwe: float = 0
    ) -> "Genotypes":
        """Keep the markers that pass quality control among these samples.

        Args:
            min_maf: The lowest allowed frequency of the minor allele, from 0 to 0.5 (default 0.01).
            max_missing: The highest allowed fraction of missing calls (default 0.1).
            min_hwe: The lowest allowed p-value in `hardy_weinberg`, such as 1e-6 (default 0, no
                filter). Markers on chromosomes named X, Y or MT are not tested.

        Returns:
            New `Genotypes`, in which a missing call counts as its marker's mean over these samples.
        """
        limits = min_maf, max_missing, min_hwe
        kept = quality.passing_markers(self._calls, self.markers.chromosome, *limits)
        return self.packed(self._calls.of_markers(kept), self.markers[kept], self.samples)

    def moments(self, centred: bool = True) -> tuple[Array, Array]:
        """Return the mean and the standard deviation of each column.

        With centred=False, return zeros and the root mean squares instead.
        """
        shares, values = self._calls.tallies / len(self), self._coding
        means = np.zeros(len(values))
        if centred:
            # From the commonest value, so that a constant column has a spread of exactly 0.
            means = np.take_along_axis(values, shares.argmax(axis=1)[:, None], 1)[:, 0]
            means += np.einsum("jc,jc->j", shares, values - means[:, None])
        return means, np.sqrt(np.einsum("jc,jc->j", shares, (values - means[:, None]) ** 2))

    def rescaled(self, centre: Array, scale: Array) -> "Genotypes":
        """Return (G - centre)·scale, given one of each per marker. The calls are not copied."""
        coding = (self._coding - centre[:, None]) * scale[:, None]
        return self.packed(self._calls, self.markers, self.samples, coding)

    def squared(self) -> "Genotypes":
        """Return the genotypes with each entry squared. The calls are not copied."""
        return self.packed(self._calls, self.markers, self.samples, self._coding**2)

    def __getitem__(self, key: Selection | tuple[Selection, Selection]) -> "Genotypes":
        parts = key if isinstance(key, tuple) else (key, slice(None))
        rows, columns = (np.arange(size)[p] for size, p in zip(self.shape, parts, strict=True))
        if np.ndim(rows) != 1 or np.ndim(columns) != 1 or not (len(rows) and len(columns)):
            raise ValueError(
                "index Genotypes with slices, masks or lists of indices, and keep at least one "
                "sample and one marker; for one marker use G.toarray([j])"
            )
        calls = self._calls.of_markers(columns).of_samples(rows)
        return self.packed(calls, self.markers[columns], self.samples[rows], self._coding[columns])

    def toarray(self, columns: Selection = slice(None)) -> Array:
        """Unpack the given columns, by default all, into a NumPy array of floats."""
        index, m = np.arange(self.shape[1])[columns].ravel(), len(self)
        check_fits(8 * m * len(index), f"an array of {m:,} samples at {len(index):,} markers")
        return self._matrix.dense(index)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return self.toarray().astype(dtype, copy=False)

    def compiled_matrix(self) -> compiled.Genotypes:
        """Return the compiled form of the matrix, which the solvers read."""
        return self._matrix

    @cached_property
    def _matrix(self) -> compiled.Genotypes:
        return self._calls.matrix(self._coding)

    def dot(self, x: MatrixLike) -> MatrixLike:
        """Multiply by a vector or a matrix with one row per marker, as `G @ x` does."""
        if isinstance(x, np.ndarray) and x.ndim and len(x) != self.shape[1]:
            raise ValueError(
                f"the genotypes hold counts of {self.shape[1]} markers, but they are multiplied "
                f"by an array of shape {x.shape}; it needs one row per marker"
            )
        return super().dot(x)

    def _matmat(self, X: Array) -> Array:
        if np.iscomplexobj(X):
            return self._matmat(X.real) + 1j * self._matmat(X.imag)
        return self._matrix.forward(_vectors(X, self.shape[1]))

    def _rmatmat(self, R: Array) -> Array:
        if np.iscomplexobj(R):
            return self._rmatmat(R.real) + 1j * self._rmatmat(R.imag)
        return self._matrix.adjoint(_vectors(R, len(self)), thread_count(self._matrix.entries))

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


def _vectors(columns: MatrixLike, length: int) -> Array:
    """One row for each column."""
    vectors = np.ascontiguousarray(np.transpose(densified(columns)), np.float64)
    _check_length(vectors.shape[1:], length, "each column of the factor")
    return vectors
