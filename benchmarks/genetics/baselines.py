"""The published solvers, in NumPy, for ½‖y - X·B‖² + λ·Ω(B) without intercepts."""

from itertools import islice

import numpy as np
import scipy.sparse
from scipy.linalg import eigvalsh
from scipy.sparse.linalg import svds

from slep.penalties import GraphFused


def spectral_norm(X):
    return (
        np.linalg.norm(X, 2) if min(X.shape) < 200 else svds(X, 1, tol=1e-3, random_state=0)[1][0]
    )


def accelerated(step, B):
    """FISTA's iterates (Beck and Teboulle, 2009), given the step from a search point."""
    search, t = B, 1
    while True:
        before, B = B, step(search)
        yield B
        t, lead = 0.5 + (0.25 + t * t) ** 0.5, t - 1
        search = B + lead / t * (B - before)


class Fista:
    """Two products with all of X per iteration, and slep's own compiled proximal step.

    X is a list of tasks with a list y, or one matrix with a matrix y.
    """

    def __init__(self, X, y, penalty):
        self.tasks = isinstance(X, list)
        self.X, self.y = X, y
        self.L = max(map(spectral_norm, X if self.tasks else [X])) ** 2
        shape = (X[0].shape[1], len(X)) if self.tasks else (X.shape[1], y.shape[1])
        self.kernel = penalty.kernel(*shape)

    def residuals(self, B):
        if self.tasks:
            return [x @ b - y for x, b, y in zip(self.X, B.T.copy(), self.y, strict=True)]
        return (B.T @ self.X.T).T - self.y

    def gradient(self, B):
        R = self.residuals(B)
        if self.tasks:
            return np.column_stack([r @ x for x, r in zip(self.X, R, strict=True)])
        return (R.T @ self.X).T

    def objective(self, B, lam):
        return np.sum(np.concatenate(self.residuals(B)) ** 2) / 2 + lam * self.kernel.evaluate(B)

    def relative_gap(self, B, lam):
        """The duality gap at the rescaled residual, which is how slep.fit certifies too."""
        G, norm = self.gradient(B), self.kernel.evaluate(B)
        loss, scale = self.objective(B, 0), lam / max(lam, self.kernel.dual(G))
        return ((1 - scale) ** 2 * loss + lam * norm + scale * np.vdot(G, B)) / (loss + lam * norm)

    def iterates(self, B, lam):
        L = self.L
        return accelerated(lambda S: self.kernel.proximal(S - self.gradient(S) / L, lam / L), B)

    def iterate(self, B, lam, steps):
        return next(islice(self.iterates(B, lam), steps - 1, None))


class Smoothing:
    """Smoothing proximal gradient (Chen, Lin, Kim, Carbonell and Xing, 2012).

    The structured term is the largest ⟨A, B·C⟩ over a product of unit balls, less ½·mu·‖A‖². It
    serves a GraphFused with edges between responses, or a ResponseTree. XᵀX is formed if smaller.
    """

    def __init__(self, X, Y, penalty, lam):
        self.X, self.XtY = X, X.T @ Y
        self.gram = X.T @ X if X.shape[1] < 2 * len(X) else None
        self.top = spectral_norm(X) ** 2 if self.gram is None else eigvalsh(self.gram)[-1]
        build = self._graph if isinstance(penalty, GraphFused) else self._tree
        self.Ct = scipy.sparse.csr_array(lam * build(penalty, Y.shape[1]))
        self.C, self.cuts = self.Ct.T.tocsr(), lam * self.leaves[:, None]
        self.norm = (2 if self.starts is None else 1) * (self.Ct**2).sum(axis=0).max()
        # The bias is at most mu times this.
        self.radius = (
            X.shape[1] * (self.Ct.shape[0] if self.starts is None else len(self.starts)) / 2
        )

    def _graph(self, penalty, responses):
        self.leaves, self.starts = np.ones(responses), None
        Ct = np.zeros((len(penalty.responses), responses))
        for row, (a, b, weight) in zip(Ct, penalty.responses, strict=True):
            row[[int(a), int(b)]] = abs(weight), -weight
        return penalty.fusion * Ct

    def _tree(self, penalty, responses):
        nodes, identity = list(zip(penalty.groups, penalty.weights, strict=True)), np.eye(responses)
        self.leaves = sum(w * identity[group[0]] for group, w in nodes if len(group) == 1)
        blocks = [w * identity[group] for group, w in nodes if len(group) > 1]
        self.sizes = [len(block) for block in blocks]
        self.starts = np.cumsum([0, *self.sizes[:-1]])
        return np.vstack(blocks)

    def project(self, A):
        if self.starts is None:
            return np.clip(A, -1, 1, out=A)
        norms = np.sqrt(np.maximum(np.add.reduceat(A * A, self.starts), 1))
        return np.divide(A, np.repeat(norms, self.sizes, axis=0), out=A)

    def iterates(self, mu):
        """From 0. They are held transposed, so that the sparse products read whole rows."""
        L, scaled, YtX = self.top + self.norm / mu, self.Ct / mu, self.XtY.T.copy()
        cuts = self.cuts / L

        def step(S):
            fitted = S @ self.X.T @ self.X if self.gram is None else S @ self.gram
            V = S - (fitted - YtX + self.C @ self.project(scaled @ S)) / L
            return V - np.clip(V, -cuts, cuts)

        return (B.T for B in accelerated(step, np.zeros_like(YtX)))
