"""Ways to spoil one argument of a valid call, and what must hold of a result in spite of them."""

import warnings
from fractions import Fraction

import numpy as np
import scipy.sparse

import slep
from slep.solve.uncertified import RelaxedFit, RelaxedPath, StationaryFit, StationaryPath

UNCERTIFIED = RelaxedFit, RelaxedPath, StationaryFit, StationaryPath
NUMBERS = [0, -1, 1, 2, 3, 0.5, -0.5, 1e-150, 1e150, -1e150, 2**31, 2**53, np.nan, np.inf, -np.inf]
STRANGERS = {
    "None": None,
    "text": "text",
    "bytes": b"12",
    "a dict": {"a": 1},
    "a set": {1, 2},
    "an object": object(),
    "a function": lambda *given: None,
    "an empty list": [],
    "a ragged list": [[1, 2], [3]],
    "a list with None": [1, None],
    "a range": range(4),
    "True": True,
    "a fraction": Fraction(1, 2),
    "1j": 1j,
    "10**400": 10**400,
    "a date": np.datetime64("2020-01-01"),
    "three axes": np.ones((2, 2, 2)),
}
TYPES = ["?", "i1", "u8", "f2", "f4", "g", ">f8", "c16", "O", "U8"]


def _with_entry(position, number):
    def changed(a):
        a = a.astype(float)
        a.flat[int(position * (a.size - 1))] = number
        return a

    return changed


def _unaligned(a):
    return np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1).reshape(a.shape)


CHANGES = {
    "transposed": np.transpose,
    "flat": np.ravel,
    "reversed": lambda a: a[::-1, ::-1],
    "without a row": lambda a: a[1:],
    "without a column": lambda a: a[:, 1:],
    "one row": lambda a: a[:1],
    "one column": lambda a: a[:, :1],
    "no row": lambda a: a[:0],
    "no column": lambda a: a[:, :0],
    "rows twice": lambda a: np.vstack([a, a]),
    "columns twice": lambda a: np.hstack([a, a]),
    "one more axis": lambda a: a[..., None],
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "strided": lambda a: a.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "unaligned": _unaligned,
    "a list": lambda a: a.tolist(),
    "a matrix": np.asmatrix,
    "masked": lambda a: np.ma.masked_greater(a, 1),
    "rounded": np.round,
    "plus 1": lambda a: a + 1,
    "less 1": lambda a: a - 1,
    "all 1": np.ones_like,
    **{form: getattr(scipy.sparse, form) for form in ("csr_array", "csc_matrix", "dok_array")},
    **{f"of type {code}": lambda a, code=code: a.astype(code) for code in TYPES},
    **{f"times {x:g}": lambda a, x=x: a * x for x in (0, -1, 1e-150, 1e-20, 1e20, 1e75, 1e150)},
    **{f"entry {at} is {x:g}": _with_entry(at, x) for at in (0, 0.5, 1) for x in NUMBERS[::2]},
}
SPOILERS = [*CHANGES, *STRANGERS, *NUMBERS]


def spoil(value, how):
    """The value, changed or replaced. A change that does not apply to it leaves it alone."""
    if how not in CHANGES:
        return STRANGERS.get(how, how)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            dense = value.toarray() if scipy.sparse.issparse(value) else value
            return CHANGES[how](np.atleast_2d(np.array(dense, float)))
    except (ValueError, TypeError, IndexError, OverflowError):
        return value


def places(arguments):
    """(container, key) of every argument, option and task, but for amounts of work."""
    found = []
    for key, value in arguments.items() if isinstance(arguments, dict) else enumerate(arguments):
        if key not in ("maxIter", "max_itr", "max_iter", "nRuns", "n_runs", "n_lambdas"):
            found.append((arguments, key))
        if type(value) in (dict, list) and not is_stranger(value):
            found += places(value)
    return found


def is_stranger(value):
    return any(value is stranger for stranger in STRANGERS.values())


def numbers_in(result):
    """All numbers that a result holds, in one vector."""
    if isinstance(result, UNCERTIFIED):
        result = result.coef, result.intercept, result.objective
    elif isinstance(result, (slep.Fit, slep.Path)):
        result = result.coef, result.intercept, result.objective, result.gap
    elif hasattr(result, "scores"):
        result = result.scores, result.lambdas
    elif hasattr(result, "criterion"):
        return numbers_in(result.path)
    elif isinstance(result, slep.penalties.Penalty):
        result = [] if result.weights is None else result.weights
    elif isinstance(result, slep.genetics.NullFit):
        result = result.variance, result.heritability
    elif hasattr(result, "keys"):
        result = list(dict(result).values())
    if isinstance(result, (tuple, list)):
        return np.concatenate([[], *map(numbers_in, result)])
    return np.ravel(result.toarray() if scipy.sparse.issparse(result) else result)
