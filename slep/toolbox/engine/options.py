"""``opts`` in all its forms, and the cleaning of the fields that every solver shares."""

import math
from collections.abc import Collection, Mapping
from os import PathLike
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np

from slep._core.sparse import is_sparse
from slep._core.types import OptsLike
from slep._core.warnings import warn_caller
from slep._ext.core.arguments import number
from slep.toolbox.engine.signatures import NamedFields
from slep.toolbox.engine.structs import Struct

__all__ = ["Opts", "sll_opts"]

COMMON_FIELDS = ("init", "maxIter", "tol", "tFlag", "nFlag", "rFlag", "lFlag", "mFlag")
_NO_STRUCTS = (np.ndarray, np.generic, str, bytes, list, tuple, set, int, float)


class Opts(Struct):
    """The options of a toolbox function, written like a MATLAB struct.

        opts = Opts()
        opts.tFlag = 5

    `Opts(tFlag=5)` gives the same. A solver also takes a dict as opts, or options as keywords, as
    in `LeastR(A, y, z, tFlag=5)`. The help of each solver lists its options.
    """


class UnknownOption(TypeError):
    """A keyword that the function does not take."""


def _is_empty(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.size == 0
    return value is None or (isinstance(value, (list, tuple, str)) and len(value) == 0)


def fields_of(opts: OptsLike) -> dict[str, Any]:
    """The non-empty fields of any form of ``opts``, in a new dict."""
    return {name: value for name, value in _all_fields(opts).items() if not _is_empty(value)}


def _all_fields(opts: OptsLike) -> Mapping[str, object]:
    if isinstance(opts, (dict, Mapping)):
        return opts
    if isinstance(opts, SimpleNamespace):
        return vars(opts)
    if _is_empty(opts):
        return {}
    # loadmat gives a record, or an object with attributes, in an array of one entry or bare.
    if isinstance(opts, np.void) and opts.dtype.names:
        return {name: opts[name] for name in opts.dtype.names}
    if isinstance(opts, np.ndarray) and opts.size == 1 and opts.dtype.kind in "OV":
        return _all_fields(opts.flat[0])
    if isinstance(opts, NamedFields):
        return opts._asdict()
    if isinstance(opts, _NO_STRUCTS) or is_sparse(opts):
        raise ValueError(f"opts is {opts!r:.60}; it must be a dict, a slep.Opts or one struct")
    return {name: getattr(opts, name, None) for name in dir(opts) if not name.startswith("_")}


class Options:
    """The options of one call. A field is checked when it is read, and only then.

    ``known`` names the fields that ``function`` reads. Any other keyword is an error, while any
    other field of ``opts`` is ignored, with a warning if only its letter case is wrong.
    """

    def __init__(
        self, function: str, opts: OptsLike, keywords: Mapping[str, object], known: Collection[str]
    ) -> None:
        self.function, self.known = function, known
        self.fields = fields_of(opts)
        for name, value in keywords.items():
            if name not in known:
                raise UnknownOption(
                    f"{function}() has no option {name!r}; it takes {', '.join(sorted(known))}"
                )
            self.fields[name] = value
            if _is_empty(value):
                del self.fields[name]
        if strangers := [name for name in self.fields if name not in known]:
            self._warn_of_case(strangers, known)

    def _warn_of_case(self, strangers: list[str], known: Collection[str]) -> None:
        spelling = {name.lower(): name for name in known}
        slips = [
            f"opts.{name} (the field is spelt {spelling[str(name).lower()]})"
            for name in strangers
            if str(name).lower() in spelling
        ]
        if slips:
            warn_caller(f"{self.function} ignores {' and '.join(slips)}")

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def reads(self, name: str) -> bool:
        """Whether a field that only some functions read is given to one that does."""
        return name in self.fields and name in self.known

    def required(self, name: str, meaning: str) -> object:
        if name not in self.fields:
            raise ValueError(f"{self.function} needs opts.{name}: {meaning}")
        return self.fields[name]

    def text(self, name: str, meaning: str) -> str:
        return as_text(self.required(name, meaning), f"opts.{name}")

    def number(self, name: str, default: float) -> float:
        """A number, which may be infinite."""
        value = self.fields.get(name)
        return default if value is None else number(value, f"opts.{name}")

    def flag(self, name: str) -> bool:
        return self.number(name, 0) == 1

    @property
    def init(self) -> int:
        init = self.number("init", 0)
        return int(init) if init == 2 or (init == 1 and "x0" in self.fields) else 0

    @property
    def maxIter(self) -> float:
        limit = self.number("maxIter", 0)
        return limit if limit >= 1 else 10000

    @property
    def tol(self) -> float:
        return self.number("tol", 1e-3)

    @property
    def tFlag(self) -> int:
        return math.floor(min(max(self.number("tFlag", 0), 0), 5))

    @property
    def nFlag(self) -> int:
        flag = self.number("nFlag", 0)
        return int(flag) if flag in (1, 2) else 0


def as_text(value: object, name: str) -> str:
    """A name or a path. ``loadmat`` wraps text in an array."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "U":
        return "".join(value.ravel())
    if not isinstance(value, (str, PathLike)):
        raise ValueError(f"{name} is {value!r:.60}; it must be text")
    return str(value)


def sll_opts(opts: OptsLike = None, **options: object) -> Annotated[Opts, "opts"]:
    """Fill in the defaults of the eight options that all solvers share.

    Options:
        init (0): where the run starts. 0 lets the solver choose, 1 starts at x0, and 2 at zero.
        maxIter (10000): the iteration limit; below 1 gives the default.
        tol (1e-3): the tolerance of the stopping rule.
        tFlag (0): the stopping rule, as in LeastR. It is clipped to the range 0 to 5.
        nFlag (0): 1 centres A and scales its columns, 2 centres it and scales its rows.
        rFlag (0): 1 makes z a fraction of lambda_max.
        lFlag (0): 1 selects the adaptive line search.
        mFlag (0): 1 solves the lifted problem.

    Returns:
        opts: a copy of the given opts with all eight fields. A flag outside its range becomes 0.
            Other non-empty fields are kept as they are.
    """
    given = Options("sll_opts", opts, options, COMMON_FIELDS)
    cleaned = Opts(**given.fields)
    for name in ("init", "maxIter", "tol", "tFlag", "nFlag"):
        cleaned[name] = getattr(given, name)
    for name in ("rFlag", "lFlag", "mFlag"):
        cleaned[name] = int(given.flag(name))
    return cleaned
