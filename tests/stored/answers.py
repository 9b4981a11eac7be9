"""What an object tells its user, as plain values that any version can store and compare."""

import inspect
from collections.abc import Sequence

import numpy as np
import scipy.sparse

A = np.sin(np.arange(240.0).reshape(40, 6) ** 2)
METHODS = {
    "predict": A,
    "predict_proba": A,
    "decision": A,
    "transform": A,
    "value": A[:3].T,
    "dual_norm": A[:3].T,
    "matvec": A[0],
}


def answers(thing, depth=0):
    """Its public attributes, and those of its parts, by their dotted names."""
    if scipy.sparse.issparse(thing):
        return {"": thing.toarray()}
    if thing is None or isinstance(thing, np.ndarray | np.generic | int | float | str):
        return {"": thing}
    if inspect.isfunction(thing):
        return {"": thing.__name__}
    parts = dict(thing) if isinstance(thing, dict) else {}
    if isinstance(thing, Sequence):
        parts |= dict(enumerate(thing))
    if type(thing).__module__.startswith("slep"):
        parts |= _attributes(thing)
    found = {}
    for name, part in parts.items() if depth < 3 else ():
        found |= {f".{name}{rest}": value for rest, value in answers(part, depth + 1).items()}
    return found


def _attributes(thing):
    parts = {}
    for name in dir(thing):
        try:
            part = None if name.startswith("_") else getattr(thing, name)
            if not callable(part):
                parts[name] = part
            elif name in METHODS:
                parts[name] = part(METHODS[name])
        except (AttributeError, ValueError):  # it then differs from a version that answers
            pass
    return {name: part for name, part in parts.items() if not name.startswith("_")}
