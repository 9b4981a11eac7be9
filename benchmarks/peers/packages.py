"""The peers. Each takes a workload and a tolerance, and returns coefficients, intercepts and the
seconds of processor time that its own work took."""

import os
import subprocess
import tempfile
import time
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import scipy.sparse

import slep
from benchmarks.peers.workloads import BLOCK, FUSION, L1_RATIO

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def clocked(call):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        start = time.process_time()
        return call(), time.process_time() - start


def without_intercept(call):
    coefs, seconds = clocked(call)
    return np.asarray(coefs), np.zeros(len(coefs)), seconds


def ours(work, tol):
    fits, seconds = clocked(
        lambda: slep.path(work.given, work.y, work.penalty, work.lambdas, tol=tol, **work.options)
    )
    return fits.coef, fits.intercept, seconds


@cache
def server(suffix):
    """It ends with this process, which closes its input."""
    program = "Rscript" if suffix == ".R" else os.environ["ADELIE_PYTHON"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [program, HERE / f"serve{suffix}"], env=os.environ | ONE_THREAD, **pipes
    )


def in_another_process(script, work, tol, variant=""):
    """The script reads raw arrays from a folder, and writes one there."""
    (m, n), k, count = work.A.shape, work.y.size // len(work.y), len(work.lambdas)
    arrays = {"y": work.y, "lambdas": work.lambdas}
    if scipy.sparse.issparse(work.A):
        arrays |= {"data": work.A.data, "indices": work.A.indices, "indptr": work.A.indptr}
    else:
        arrays["A"] = work.A
    with tempfile.TemporaryDirectory() as folder:
        for name, array in arrays.items():
            array.astype(float).ravel("F").tofile(Path(folder, name))
        process = server(Path(script).suffix)
        arguments = HERE / script, folder, variant or work.kind, m, n, k, tol, work.block, work.loss
        print(*arguments, sep="\t", file=process.stdin, flush=True)
        assert "done\n" in process.stdout, f"{script} failed"
        result = np.fromfile(Path(folder, "result"))
    outputs = () if work.loss == "cox" else work.y.shape[1:]
    intercepts, coefs = np.split(result[1:], [(len(result) - 1) // (n + 1)])
    return coefs.reshape(count, n, *outputs), intercepts.reshape(count, *outputs), result[0]


def adelie(work, tol, variant=""):
    return in_another_process("run_adelie.py", work, tol, variant)


def adelie_gram(work, tol):
    return adelie(work, tol, "gram")


def glmnet(work, tol):
    return in_another_process("run_glmnet.R", work, tol)


def scikit_learn(work, tol):
    from sklearn.linear_model import lasso_path

    alphas = work.lambdas / len(work.y)
    options = {"alphas": alphas, "tol": tol, "max_iter": 10**6, "copy_X": False}
    return without_intercept(lambda: lasso_path(work.A, work.y, **options)[1].T)


def celer(work, tol):
    from celer import celer_path

    options = {"alphas": work.lambdas / len(work.y), "tol": tol, "max_iter": 200}
    problem = "lasso"
    if work.kind == "group":
        problem, options["groups"] = "grouplasso", work.block
    return without_intercept(lambda: celer_path(work.A, work.y, problem, **options)[1].T)


def skglm(work, tol):
    """The sparse-group lasso. Its block constants are computed once, and compiling is not timed."""
    from skglm.datafits import QuadraticGroup
    from skglm.penalties import WeightedL1GroupL2
    from skglm.solvers import GroupBCD
    from skglm.utils.data import grp_converter
    from skglm.utils.jit_compilation import compiled_clone

    class Cached(QuadraticGroup):
        def __init__(self, grp_ptr, grp_indices, constants):
            self.grp_ptr, self.grp_indices, self.constants = grp_ptr, grp_indices, constants

        def get_spec(self):
            import numba

            return (*QuadraticGroup.get_spec(self), ("constants", numba.float64[:]))

        def params_to_dict(self):
            return {**QuadraticGroup.params_to_dict(self), "constants": self.constants}

        def get_lipschitz(self, X, y):
            return self.constants

    (m, n), A = work.A.shape, work.A
    members, starts = grp_converter(BLOCK, n)
    weights = np.full(n // BLOCK, 1 - L1_RATIO), np.full(n, L1_RATIO)
    datafit = compiled_clone(Cached(starts, members, np.ones(n // BLOCK)))
    penalty = compiled_clone(WeightedL1GroupL2(1.0, *weights, starts, members))
    solver = GroupBCD(max_iter=1000, max_epochs=1000, tol=tol, ws_strategy="fixpoint")

    def follow(lambdas):
        blocks = A.T.reshape(-1, BLOCK, m)
        datafit.constants = np.linalg.eigvalsh(blocks @ blocks.transpose(0, 2, 1))[:, -1] / m
        x, coefs = np.zeros(n), []
        for lam in lambdas:
            penalty.alpha = lam / m
            x = solver._solve(A, work.y, datafit, penalty, x, A[:, x != 0] @ x[x != 0])[0]
            coefs.append(x.copy())
        return coefs

    follow(work.lambdas[:3])
    return without_intercept(lambda: follow(work.lambdas))


def spams_tree(n, layers):
    """The layers in depth-first order, under a root of weight 0."""
    nodes, edges = [(0, 0, 0.0)], []

    def add(parent, first, depth):
        node = len(nodes)
        nodes.append((first, int(depth == 0), 1.0))
        edges.append((node, parent))
        if depth:
            for child in range(first, first + layers[depth], layers[depth - 1]):
                add(node, child, depth - 1)

    for first in range(0, n, layers[-1]):
        add(0, first, len(layers) - 1)
    firsts, owned, weights = np.transpose(nodes)
    children = np.ones(len(edges), bool), np.transpose(edges)
    return {
        "eta_g": weights.copy(),
        "groups": scipy.sparse.csc_matrix(children, (len(nodes), len(nodes))),
        "own_variables": firsts.astype(np.int32),
        "N_own_variables": owned.astype(np.int32),
    }


def spams(work, tol):
    import spams

    n = work.A.shape[1]
    y, tree = np.asfortranarray(work.y[:, None]), spams_tree(n, work.layers)
    options = {"loss": "square", "regul": "tree-l2", "numThreads": 1, "max_it": 10**5, "it0": 10}

    def follow():
        x, coefs = np.zeros((n, 1), order="F"), [np.zeros(n)]
        for lam in work.lambdas[1:]:  # at lambda_max its relative test would never end
            x = spams.fistaTree(y, work.A, x, tree, lambda1=lam, tol=tol, **options)
            coefs.append(x.ravel())
        return coefs

    return without_intercept(follow)


def numpy_fista(work, tol):
    """Restarted FISTA from warm starts, through the Gram matrix if A is tall."""
    A, y, prox = work.A, work.y, proximal_step(work)

    def follow():
        tall = A.shape[0] > A.shape[1]
        gram, correlation = A.T @ A if tall else A @ A.T, A.T @ y
        L, x, coefs = np.linalg.eigvalsh(gram)[-1], np.zeros(correlation.shape), []
        for lam in work.lambdas:
            search, t = x, 1.0
            while True:
                gradient = (gram @ search if tall else A.T @ (A @ search)) - correlation
                new = prox(search - gradient / L, lam / L)
                if np.linalg.norm(new - search) <= tol * np.linalg.norm(new):
                    break
                t = 1.0 if np.vdot(search - new, new - x) > 0 else t
                following = 0.5 + np.sqrt(0.25 + t * t)
                x, search, t = new, new + (t - 1) / following * (new - x), following
            coefs.append(x := new)
        return coefs

    return without_intercept(follow)


def proximal_step(work):
    """By condat-tv, by NumPy's SVD, or else, for want of another, by slep's own kernel."""

    def fused(v, step):
        from condat_tv import tv_denoise

        v = tv_denoise(v, FUSION * step)
        return np.sign(v) * np.maximum(np.abs(v) - step, 0)

    def trace(v, step):
        left, values, right = np.linalg.svd(v, full_matrices=False)
        return left * np.maximum(values - step, 0) @ right

    kernel = work.penalty.kernel(work.A.shape[1], work.y.size // len(work.y))
    return {"fused": fused, "trace": trace}.get(work.kind, kernel.proximal)


def fitted(estimator, work, A):
    _, seconds = clocked(lambda: estimator.fit(A, work.y))
    coef = estimator.coef_.T.reshape(A.shape[1], *work.y.shape[1:])
    return coef[None], np.ravel(estimator.intercept_)[:1] * work.logistic, seconds


def alpha_of(work):
    return work.lambdas[0] / (1 if work.logistic else len(work.y))


def our_estimator(work, tol):
    from slep.estimators import SparseClassifier, SparseRegressor

    kind = SparseClassifier if work.logistic else SparseRegressor
    estimator = kind(work.penalty, alpha_of(work), fit_intercept=work.logistic, tol=tol)
    return fitted(estimator, work, work.given)


def lasso_of(package, work, **options):
    kind = package.Lasso if work.y.ndim == 1 else package.MultiTaskLasso
    return fitted(kind(alpha_of(work), fit_intercept=False, **options), work, work.given)


def scikit_learn_estimator(work, tol):
    from sklearn import linear_model

    if not work.logistic:
        return lasso_of(linear_model, work, tol=tol, max_iter=10**6)
    # liblinear penalises the intercept, by less the larger its scaling.
    options = {"solver": "liblinear", "intercept_scaling": 1000, "max_iter": 1000, "tol": tol}
    C = 1 / (alpha_of(work) * len(work.y))
    estimator = linear_model.LogisticRegression(C=C, l1_ratio=1, random_state=0, **options)
    return fitted(estimator, work, work.given)


def celer_estimator(work, tol):
    import celer

    return lasso_of(celer, work, tol=tol)


def skglm_estimator(work, tol):
    import skglm

    def run():
        if not work.logistic:
            return lasso_of(skglm, work, tol=tol)
        return fitted(skglm.SparseLogisticRegression(alpha_of(work), tol=tol), work, work.given)

    run()  # compiling is not timed
    return run()


def validated(kind, follow, work, tol, **options):
    """The time of five folds and a last fit. That fit is judged within the solver's own path."""
    alphas = work.lambdas / len(work.y)
    estimator = kind(alphas=alphas, cv=5, fit_intercept=False, tol=tol, **options)
    (chosen,), _, seconds = fitted(estimator, work, work.given)
    coefs, intercepts, _ = follow(work, tol)
    coefs[np.abs(alphas - estimator.alpha_).argmin()] = chosen
    return coefs, intercepts, seconds


def our_cv(work, tol):
    from slep.estimators import SparseRegressorCV

    return validated(SparseRegressorCV, ours, work, tol)


def scikit_learn_cv(work, tol):
    from sklearn.linear_model import LassoCV

    return validated(LassoCV, scikit_learn, work, tol, max_iter=10**6)
