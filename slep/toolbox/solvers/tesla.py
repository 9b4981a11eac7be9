"""Logistic regression over ordered tasks, with coefficients that seldom change between them."""

import inspect
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator

from slep._core.matrices import as_matrix
from slep._core.types import Array, ArrayLike, Indices, MatrixLike, OptsLike
from slep._ext.core.arguments import boundaries, nonnegative, real_array, vector
from slep._ext.designs.design import Design
from slep._ext.penalties.fused_rows import FusedRows
from slep._ext.penalties.l1 import L1
from slep._ext.toolbox.live_set import LiveSet
from slep._ext.toolbox.losses import LogisticAndSquares
from slep.toolbox.engine.functions import options_help
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.options import Options
from slep.toolbox.engine.recipe import Flag, Recipe, Terms, shaped, share_of
from slep.toolbox.engine.structs import Struct
from slep.toolbox.engine.traits import Traits

__all__ = ["tesla", "teslaLeastLogistic"]


@dataclass(frozen=True)
class Tesla(Recipe):
    logistic: bool = True
    layout: Layout = Layout.TASKS
    lifting: Flag = Flag.IGNORED
    zero_intercept: bool = True

    def own_fields(self) -> dict[str, str]:
        return {
            "rFlag": "(0): 1 makes lambda1 a fraction of lambda_max.",
            "rFlag2": "(0): 1, under rFlag = 1, makes lambda2 a multiple of lambda_max.",
        }

    def terms(self, inputs: Inputs, z: tuple[float, float]) -> Terms:
        return Terms(FusedRows(inputs.n, inputs.k, *z), 1)

    def result(self, inputs: Inputs, l1: float, fusion: float) -> Struct:
        run = self.run(inputs, self.terms(inputs, (l1, fusion)))
        return Struct(**shaped(inputs, run), gap=np.zeros((inputs.n, run.funVal.size)))


@dataclass(frozen=True)
class MixedTesla(Tesla):
    @property
    def fields(self) -> dict[str, str]:
        kept = ("init", "x0", "c0", "maxIter", "tol", "tFlag")
        return {
            "ind1": "(required): the k + 1 boundaries of the tasks in A, from 0 to its rows.",
            "ind2": "(required): the boundaries of the tasks in B. A task may have no rows there.",
            **{name: _TESLA.fields[name] for name in kept},
        }

    def default_intercepts(self, inputs: Inputs) -> Array:
        return np.zeros(inputs.k)


_TESLA, _MIXED = Tesla("tesla"), MixedTesla("teslaLeastLogistic")


@Traits(logistic=True, layout=Layout.TASKS)
def tesla(
    A: MatrixLike,
    y: ArrayLike,
    lambda1: float,
    lambda2: float,
    opts: OptsLike = None,
    **options: object,
) -> Annotated[Struct, "res"]:
    """Sparse logistic regression for k tasks in order, such as points in time.

        minimise  1/m sum_i log(1 + exp(-y_i (a_i'x_l + c_l)))
                  + lambda1 sum|x| + lambda2 sum_l ||x_(l+1) - x_l||_1

    l is the task of sample i. lambda_max is that of mtLogisticR with q = 1.

    Args:
        A: m samples by n features: dense, sparse or a linear operator.
        y: m labels, -1 and +1 or 0 and 1.
        lambda1, lambda2: the weights, each at least 0.

    Returns:
        res: a struct of x (n x k), c, funVal and ValueL as in mtLogisticR; lambda_max; and gap,
            which is n x iterations and 0, as every proximal step is exact.
    """
    inputs = _TESLA.read(A, y, opts, options)
    l1, fusion = _TESLA.level(lambda1, inputs.options, "lambda1"), nonnegative(lambda2, "lambda2")
    lambda_max = L1(inputs.n * inputs.k).dual(inputs.correlation())
    if inputs.options.flag("rFlag"):
        l1 = share_of(l1, lambda_max)
        fusion *= lambda_max if inputs.options.flag("rFlag2") else 1
    return Struct(**_TESLA.result(inputs, l1, fusion), lambda_max=lambda_max)


@Traits(logistic=True)
def teslaLeastLogistic(
    A: MatrixLike,
    B: MatrixLike,
    y: ArrayLike,
    b: ArrayLike,
    lambda1: float,
    lambda2: float,
    opts: OptsLike = None,
    **options: object,
) -> Annotated[Struct, "res"]:
    """The model of tesla, with an added least-squares loss on more data for the same tasks.

        minimise  the objective of tesla + 1/2 sum_l ||B_l x_l - b_l||^2

    SLEP's function is unfinished, so this objective is slep's own. To change the weight of the
    added term, scale B and b.

    Args:
        A, y: the samples and labels of the logistic loss.
        B, b: the samples and responses of the squared loss.
        lambda1, lambda2: the absolute weights, each at least 0.

    Returns:
        res: the struct of tesla, without lambda_max.
    """
    given = Options(_MIXED.name, opts, options, _MIXED.known)
    if given.flag("rFlag") or given.nFlag:
        raise ValueError("teslaLeastLogistic supports only opts.rFlag = 0 and opts.nFlag = 0")
    inputs = Inputs(A, y, given, Layout.TASKS, logistic=True, tasks_field="ind1")
    _add_squares(inputs, A, B, b)
    return _MIXED.result(inputs, nonnegative(lambda1, "lambda1"), nonnegative(lambda2, "lambda2"))


def _add_squares(inputs: Inputs, A: MatrixLike, B: MatrixLike, b: ArrayLike) -> None:
    """Put each task's rows of B under its rows of A, with the weight 0 that marks them."""
    if not (hasattr(B, "matvec") or scipy.sparse.issparse(B)):
        B = real_array(B, "B")
    if len(B.shape) != 2 or B.shape[1] != inputs.n:
        raise ValueError(f"B has shape {B.shape}; it needs {inputs.n} columns, as A has")
    rows, cuts = B.shape[0], inputs.design.starts
    given = inputs.options.required("ind2", f"the boundaries of B's tasks, from 0 to {rows}")
    more = boundaries(given, "opts.ind2", rows)
    if more.size != cuts.size:
        raise ValueError(f"opts.ind2 has {more.size} entries; it needs {cuts.size}, as ind1 has")
    tasks = [np.arange(inputs.k).repeat(np.diff(starts)) for starts in (cuts, more)]
    order = np.argsort(np.concatenate(tasks), kind="stable")
    y = np.concatenate([inputs.y, vector(b, "b", rows, "row of B")])[order]
    weights = np.concatenate([inputs.weights, np.zeros(rows)])[order]
    inputs.design = Design(as_matrix(_stacked(A, B, order), "B"), cuts + more, name="B")
    inputs.live_set = LiveSet(inputs.design)
    inputs.loss = LogisticAndSquares(y, weights, cuts + more)


def _stacked(A: MatrixLike, B: MatrixLike, order: Indices) -> MatrixLike:
    """The rows of A and then B, in this order."""
    if hasattr(A, "matvec") or hasattr(B, "matvec"):
        places, m = scipy.sparse.identity(order.size, format="csr")[order], np.shape(A)[0]
        top, bottom = aslinearoperator(places[:, :m]), aslinearoperator(places[:, m:])
        return top @ aslinearoperator(A) + bottom @ aslinearoperator(B)
    if scipy.sparse.issparse(A) or scipy.sparse.issparse(B):
        return scipy.sparse.vstack([scipy.sparse.csr_array(M) for M in (A, B)], "csr")[order]
    return np.concatenate([real_array(A, "A"), B])[order]


for _function, _recipe in ((tesla, _TESLA), (teslaLeastLogistic, _MIXED)):
    _help = inspect.cleandoc(_function.__doc__ or "")
    _function.__doc__ = _help.replace("Returns:", f"{options_help(_recipe)}\n\nReturns:")
