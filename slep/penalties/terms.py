"""A penalty as a sum of norms of linear maps, and its smoothing by a logarithmic barrier.

A term c·‖z‖ becomes min_t c·t - μ·log(t² - ‖z‖²) (Nesterov and Nemirovskii, 1994). With
s = √(μ² + c²‖z‖²) its gradient is c²·z/(μ + s), which is shorter than c and so is a dual point.
Coefficients are flat here, in C order.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse

from slep._core.types import Array, Indices, MatrixLike


class Smoothed(NamedTuple):
    """The derivative of the gradient by μ, and a matrix `root` whose square is the Hessian."""

    drift: Array
    root: Array


class Terms(ABC):
    """Ω as a sum of terms, each of which adds at most 2μ to the duality gap when it is smoothed."""

    @property
    @abstractmethod
    def count(self) -> int:
        """The number of terms."""

    @property
    @abstractmethod
    def height(self) -> int:
        """The rows of the Hessian's root."""

    @abstractmethod
    def value(self, x: Array) -> float:
        """Ω(x)."""

    @abstractmethod
    def gradient(self, x: Array, lam: float, mu: float) -> Array:
        """Of lam·Ω, smoothed."""

    @abstractmethod
    def expand(self, x: Array, lam: float, mu: float) -> Smoothed:
        """Its second derivatives."""

    @abstractmethod
    def snapped(self, x: Array, lam: float, mu: float, curvatures: Array) -> Array:
        """x with exact zeros in the terms that only the smoothing keeps from 0.

        Those are the terms whose gradient has room to spare for the change of the loss's gradient,
        as the diagonal of its Hessian, `curvatures`, predicts it.
        """


@dataclass(frozen=True)
class Combination(Terms):
    """The sum of each factor times its terms."""

    parts: tuple[tuple[float, Terms], ...]

    @property
    def count(self) -> int:
        return sum(terms.count for _, terms in self.parts)

    @property
    def height(self) -> int:
        return sum(terms.height for _, terms in self.parts)

    def value(self, x: Array) -> float:
        return sum(factor * terms.value(x) for factor, terms in self.parts)

    def gradient(self, x: Array, lam: float, mu: float) -> Array:
        return np.sum([terms.gradient(x, factor * lam, mu) for factor, terms in self.parts], axis=0)

    def expand(self, x: Array, lam: float, mu: float) -> Smoothed:
        each = [terms.expand(x, factor * lam, mu) for factor, terms in self.parts]
        return Smoothed(np.sum([e.drift for e in each], axis=0), np.vstack([e.root for e in each]))

    def snapped(self, x: Array, lam: float, mu: float, curvatures: Array) -> Array:
        for factor, terms in self.parts:
            x = terms.snapped(x, factor * lam, mu, curvatures)
        return x


@dataclass(frozen=True)
class Norms(Terms):
    """Σ_t weights[t]·‖z[starts[t]:starts[t + 1]]‖, where z = matrix·x.

    A row of the matrix has one entry or two, of size 1. To be smoothed, the terms must have rows
    and weights, as those do that `restricted` leaves.
    """

    matrix: scipy.sparse.csr_array
    starts: Indices
    weights: Array

    @classmethod
    def of_sets(cls, size: int, members: Indices, starts: Indices, weights: Array) -> "Norms":
        """The norms of the entries members[starts[t]:starts[t + 1]]."""
        parts = np.ones(len(members)), members, np.arange(len(members) + 1)
        return cls(scipy.sparse.csr_array(parts, (len(members), size)), starts, weights)

    @classmethod
    def of_entries(cls, weights: Array) -> "Norms":
        """Σ weights·|x|."""
        size, used = len(weights), np.flatnonzero(weights)
        return cls.of_sets(size, used, np.arange(len(used) + 1), weights[used])

    @classmethod
    def of_edges(cls, size: int, edges: Array, fusion: float) -> "Norms":
        """fusion·Σ |w|·|x[a] - sign(w)·x[b]| over the rows (a, b, w)."""
        signs = np.column_stack([np.ones(len(edges)), -np.sign(edges[:, 2])]).ravel()
        starts = np.arange(len(edges) + 1)
        parts = signs, edges[:, :2].astype(np.intp).ravel(), 2 * starts
        matrix = scipy.sparse.csr_array(parts, (len(edges), size))
        return cls(matrix, starts, fusion * np.abs(edges[:, 2]))

    def __add__(self, other: "Norms") -> "Norms":
        return Norms(
            scipy.sparse.csr_array(scipy.sparse.vstack([self.matrix, other.matrix])),
            np.append(self.starts, self.starts[-1] + other.starts[1:]),
            np.append(self.weights, other.weights),
        )

    def restricted(self, entries: Indices) -> "Norms":
        """The terms that are left on these entries, when all others are 0."""
        matrix = self.matrix[:, entries]
        used = np.flatnonzero((np.diff(matrix.indptr) > 0) & (self.weights[self._owners] > 0))
        terms, firsts = np.unique(self._owners[used], return_index=True)
        return Norms(matrix[used], np.append(firsts, len(used)), self.weights[terms])

    def of_whole_rows(self, k: int) -> "Norms":
        """Where each entry becomes a row of k, under the Frobenius norm."""
        return Norms(_kron(self.matrix, scipy.sparse.identity(k)), self.starts * k, self.weights)

    def in_each_row(self, count: int) -> "Norms":
        """The sum over so many rows of a matrix."""
        sizes = np.tile(np.diff(self.starts), count)
        matrix = _kron(scipy.sparse.identity(count), self.matrix)
        return Norms(matrix, np.append(0, np.cumsum(sizes)), np.tile(self.weights, count))

    def in_each_column(self, k: int) -> "Norms":
        """The sum over the k columns of a matrix."""
        rows = self.in_each_row(k)
        transposed = np.arange(rows.matrix.shape[1]).reshape(k, -1).T.ravel()
        return Norms(rows.matrix[:, transposed], rows.starts, rows.weights)

    @property
    def count(self) -> int:
        return len(self.weights)

    @property
    def height(self) -> int:
        return self.matrix.shape[0]

    @cached_property
    def _owners(self) -> Indices:
        return np.arange(self.count).repeat(np.diff(self.starts))

    @cached_property
    def _transpose(self) -> scipy.sparse.csc_array:
        return self.matrix.T

    @cached_property
    def _dense(self) -> Array:
        return self.matrix.toarray()

    def _norms(self, z: Array) -> Array:
        return np.sqrt(np.bincount(self._owners, z * z, self.count))

    def value(self, x: Array) -> float:
        return float(self.weights @ self._norms(self.matrix @ x))

    def gradient(self, x: Array, lam: float, mu: float) -> Array:
        z = self.matrix @ x
        rates = _rates(self._norms(z), lam * self.weights, mu)[0]
        return self._transpose @ (rates[self._owners] * z)

    def expand(self, x: Array, lam: float, mu: float) -> Smoothed:
        z, owners = self.matrix @ x, self._owners
        norms = self._norms(z)
        rates, sizes = _rates(norms, lam * self.weights, mu)
        # The Hessian of a term is its rate across z, and that times μ/s along z.
        across, unit = np.sqrt(rates)[owners], z / np.where(norms > 0, norms, 1)[owners]
        root = across[:, None] * self._dense
        if self.count:
            along = np.add.reduceat(unit[:, None] * root, self.starts[:-1])
            root -= ((1 - np.sqrt(mu / sizes))[owners] * unit)[:, None] * along[owners]
        return Smoothed(self._transpose @ (-(rates / sizes)[owners] * z), root)

    def snapped(self, x: Array, lam: float, mu: float, curvatures: Array) -> Array:
        if not self.count:
            return x
        z, matrix, owners = self.matrix @ x, self.matrix, self._owners
        least = np.minimum.reduceat(curvatures[matrix.indices], matrix.indptr[:-1])
        room = _room(self._norms(z), lam * self.weights, mu)
        rows = np.flatnonzero((self._norms(least * z) <= room)[owners])
        rows = rows[np.abs(z[rows]).argsort()]
        return _merged(matrix[rows], room[owners[rows]], x, curvatures)


@dataclass(frozen=True)
class SingularValues(Terms):
    """The sum of the singular values of an n x k matrix, each smoothed as a norm is."""

    n: int
    k: int

    @property
    def count(self) -> int:
        return min(self.n, self.k)

    @property
    def height(self) -> int:
        return self.n * self.k

    def value(self, x: Array) -> float:
        return float(self._decomposed(x)[1].sum())

    def gradient(self, x: Array, lam: float, mu: float) -> Array:
        _, values, right = self._decomposed(x)
        return self._scaled(x, right, _rates(values[: self.k], lam, mu)[0])

    def expand(self, x: Array, lam: float, mu: float) -> Smoothed:
        """In the singular vectors, the Hessian couples entry (i, j) with entry (j, i) alone."""
        n, k, rank = self.n, self.k, self.count
        left, values, right = self._decomposed(x)
        rates, sizes = _rates(values, lam, mu)
        slopes, sums = rates * values, values[:n, None] + values[:k]
        skew = np.full((n, k), rates[-1])
        np.divide(slopes[:n, None] + slopes[:k], sums, out=skew, where=sums > 0)
        even = 2 * mu * np.outer(rates, rates) / (lam**2 + np.outer(slopes, slopes))
        basis = np.einsum("ai,jb->ijab", left, right).reshape(n, k, -1)
        root, square = np.sqrt(skew)[..., None] * basis, basis[:rank, :rank]
        root[:rank, :rank] += np.sqrt(even[:rank, :rank, None]) * (square + square.swapaxes(0, 1))
        root[:rank, :rank] -= np.sqrt(skew[:rank, :rank, None]) * square.swapaxes(0, 1)
        root[:rank, :rank] /= 2
        return Smoothed(self._scaled(x, right, -(rates / sizes)[:k]), root.reshape(n * k, -1))

    def snapped(self, x: Array, lam: float, mu: float, curvatures: Array) -> Array:
        _, values, right = self._decomposed(x)
        values, parts = values[: self.k], x.reshape(self.n, self.k) @ right.T
        energies = (parts**2 * (curvatures.reshape(self.n, self.k) @ right.T**2)).sum(axis=0)
        return self._scaled(x, right, energies > values * _room(values, lam, mu))

    def _decomposed(self, x: Array) -> tuple[Array, Array, Array]:
        """Square factors, and the singular values followed by zeros."""
        left, values, right = np.linalg.svd(x.reshape(self.n, self.k))
        return left, np.append(values, np.zeros(abs(self.n - self.k) + 1)), right

    def _scaled(self, x: Array, right: Array, factors: Array) -> Array:
        """Each singular value times its factor. A product on the right keeps small rows exact."""
        return ((x.reshape(self.n, self.k) @ right.T * factors) @ right).ravel()


def _kron(first: MatrixLike, second: MatrixLike) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array(scipy.sparse.kron(first, second, "csr"))


def _rates(norms: Array, weights: Array | float, mu: float) -> tuple[Array, Array]:
    """c²/(μ + s), and s."""
    sizes = np.hypot(mu, weights * norms)
    return weights * weights / (mu + sizes), sizes


def _room(norms: Array, weights: Array | float, mu: float) -> Array:
    """By how much each term's gradient is shorter than c."""
    sizes = np.hypot(mu, weights * norms)
    return weights * (mu + mu * mu / (sizes + weights * norms)) / (mu + sizes)


def _merged(rows: scipy.sparse.csr_array, rooms: Array, x: Array, curvatures: Array) -> Array:
    """Make each row give 0 in turn, if there is room to move the entries that are tied so far."""
    # Entry j is signs[j] times the level of its cluster. The last cluster is 0, and cannot move.
    levels, masses = np.append(x, 0), np.append(curvatures + 1e-200, np.inf)
    clusters, signs = np.arange(len(levels)), np.ones(len(levels))
    for start, stop, room in zip(rows.indptr, rows.indptr[1:], rooms, strict=False):
        i, j = rows.indices[start], rows.indices[start + 1] if stop - start == 2 else len(x)
        sign = -rows.data[start] * rows.data[stop - 1] * signs[i] * signs[j]
        a, b = sorted(clusters[[i, j]])
        if a == b and sign < 0:  # the level equals its own negative
            b = len(x)
        jump = levels[a] - sign * levels[b]
        if a == b or abs(jump) > room * (1 / masses[a] + 1 / masses[b]):
            continue
        masses[b] += masses[a]
        levels[b] += sign * jump * masses[a] / masses[b]
        moved = clusters == a
        clusters[moved], signs[moved] = b, sign * signs[moved]
    return (signs * levels[clusters])[:-1] + 0.0  # never -0
