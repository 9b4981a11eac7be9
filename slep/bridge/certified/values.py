"""Check MATLAB's values, as `slep.bridge.request` gives them. Arrays have at least two axes."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from slep._core.labels import quoted
from slep._core.sparse import is_sparse
from slep._core.types import Array, Indices, LabelArray
from slep._ext.core import arguments
from slep.bridge.certified.wording import Refusal


def is_words(value: Any) -> bool:
    """Whether it was a cell of char."""
    return isinstance(value, np.ndarray) and value.dtype == object


def is_empty(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.size == 0


def size_of(value: Any) -> str:
    return " x ".join(map(str, value.shape))


def described(value: Any) -> str:
    if isinstance(value, str):
        # pack_values.m sends a table or another object as "<table of size [5 2]>".
        return f"a {value[1:-1]}" if " of size [" in value else f"{value!r:.60}"
    if isinstance(value, list | dict) or is_words(value):
        return "a struct" if isinstance(value, dict) else "a cell"
    if value.dtype.kind == "c":
        return "complex"
    if is_sparse(value) or value.size != 1:
        return f"a {size_of(value)} array" if 0 not in value.shape else "empty"
    return f"{value.item():g}"


def wrong(name: str, value: Any, wanted: str) -> Refusal:
    return Refusal(f"{name} is {described(value)}; it must be {wanted}")


def is_numeric(value: Any) -> bool:
    return hasattr(value, "dtype") and value.dtype.kind in "biuf"


def numbers(value: Any, name: str) -> Array:
    if not is_numeric(value):
        raise wrong(name, value, "real numbers")
    return np.asarray(value.toarray() if is_sparse(value) else value, float)


def vector(value: Any, name: str) -> Array:
    if (found := numbers(value, name)).size != max(found.shape):
        raise wrong(name, value, "a vector")
    return found.ravel()


def number(value: Any, name: str) -> float:
    if not is_numeric(value) or value.shape != (1, 1):
        raise wrong(name, value, "one number")
    return arguments.scalar(numbers(value, name), name)


def switch(value: Any, name: str) -> bool:
    if not (is_numeric(value) and value.shape == (1, 1) and number(value, name) in (0, 1)):
        raise wrong(name, value, "true or false")
    return bool(number(value, name))


def _key(word: str) -> str:
    return word.lower().replace("-", "").replace("_", "").replace(" ", "")


def spelt(word: str, choices: Iterable[str]) -> str | None:
    """The choice that is this word but for letter case, hyphens, underscores and spaces."""
    return {_key(own): own for own in choices}.get(_key(word))


def closest(word: str, choices: Iterable[str]) -> str | None:
    by_key = {_key(own): own for own in choices}
    starting = [key for key in by_key if key.startswith(_key(word))]
    near = starting or difflib.get_close_matches(_key(word), by_key, 1, 0.7)
    return by_key[near[0]] if near else None


def choice(value: Any, name: str, choices: Iterable[str], aliases: Mapping[str, str] = {}) -> str:
    if not isinstance(value, str) or (found := spelt(value, [*choices, *aliases])) is None:
        raise wrong(name, value, f"one of {quoted(list(choices), 20)}")
    return aliases.get(found, found)


def labels(value: Any, name: str) -> LabelArray:
    """Numbers, logicals or words, in the shape given."""
    if isinstance(value, str) and " of size [" not in value:
        return np.array([[value]])
    if is_words(value):
        if len(blank := np.flatnonzero(value.T == "")):
            raise Refusal(
                f"{name} has no label at {blank[0] + 1}; fill it in, or leave that sample out"
            )
        return value.astype(str)
    if not is_numeric(value):
        raise wrong(name, value, "numeric, logical or a cell of char")
    return value if value.dtype == bool and not is_sparse(value) else numbers(value, name)


def per_sample(values: LabelArray, name: str, m: int, of: str) -> LabelArray:
    """A vector of m entries, from a row or a column, or a matrix of m rows. `of` has m rows."""
    if values.shape in ((m, 1), (1, m)):
        return values.ravel()
    if values.ndim != 2 or len(values) != m:
        raise Refusal(f"{name} is {size_of(values)}, but {of} has {m} rows; give one entry per row")
    return values


def one_per_sample(values: LabelArray, name: str, m: int, of: str) -> LabelArray:
    if (found := per_sample(values, name, m, of)).ndim > 1:
        raise Refusal(f"{name} is {size_of(values)}; it must be a vector with one entry per row")
    return found


def places(value: Any, name: str, count: int, of: str) -> Indices:
    """Indices from 0 into `count` things, given indices from 1 or a logical mask."""
    if is_empty(value):
        return np.empty(0, np.intp)
    given = vector(value, name)
    if value.dtype == bool:
        if len(given) != count:
            raise Refusal(f"{name} is a mask of {len(given)} entries, but there are {count} {of}")
        return np.flatnonzero(given)
    return from_1(given, name, count, of)


def from_1(given: Array, name: str, count: int, of: str) -> Indices:
    if len(odd := given[~((given >= 1) & (given <= count) & (given == np.floor(given)))]):
        raise Refusal(
            f"{name} holds the index {odd[0]:.15g}, but the {of} are counted from 1 to {count}"
        )
    return given.astype(np.intp) - 1
