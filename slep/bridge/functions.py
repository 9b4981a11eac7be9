"""What MATLAB sees of each function, read from its Python signature and docstring."""

import inspect
import platform
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import scipy

import slep
from slep._ext.arguments import real_array
from slep._ext.bridge import as_matrix
from slep._names import TOOLBOX
from slep._types import Array
from slep.toolbox.options import COMMON_FIELDS
from slep.toolbox.structs import Struct

# The vector outputs that SLEP returns as rows. Any other is a column.
ROWS = frozenset(
    {"funVal", "ValueL", "valueL", "fval_vec", "funValLambda", "c", "C"}
    | {"infor", "normx", "penalty2", "pp", "qq"}
)
_NUMERIC = (np.ndarray, float, int, np.number)


@dataclass(frozen=True)
class Function:
    name: str
    run: Callable[..., Any]
    inputs: tuple[str, ...]
    defaults: tuple[Any, ...]
    unread: frozenset[str]  # annotated as object: SLEP's arguments that have no effect here
    outputs: tuple[str, ...]
    help: str

    @property
    def required(self) -> int:
        return len(self.inputs) - len(self.defaults)

    @property
    def data_positions(self) -> list[int]:
        return [i for i, name in enumerate(self.inputs) if name in ("A", "y", "Y")]

    def with_defaults(self, arguments: list[Any]) -> list[Any]:
        """The .m files pass [] for an optional argument that was left out."""
        return arguments[: self.required] + [
            default if isinstance(given, np.ndarray) and given.size == 0 else given
            for given, default in zip(arguments[self.required :], self.defaults, strict=True)
        ]

    def outputs_for(self, arguments: list[Any], wanted: float) -> list[Any]:
        """The first ``wanted`` outputs, and at least one, in MATLAB's shapes."""
        result = self.run(*arguments)
        if len(self.outputs) == 1:
            result = (result,)
        result = (*result, *(getattr(result, name) for name in getattr(result, "on_request", ())))
        return list(map(_in_matlab_shape, result, self.outputs[: int(wanted) or 1]))


def _in_matlab_shape(value: Any, name: str) -> Any:
    if isinstance(value, _NUMERIC):
        return as_matrix(value, name in ROWS)
    if isinstance(value, Struct):
        return {field: _in_matlab_shape(entry, field) for field, entry in vars(value).items()}
    return value


def _output_names(function: Callable[..., Any], text: str) -> tuple[str, ...]:
    result = inspect.get_annotations(function, eval_str=True)["return"]
    if fields := getattr(result, "_fields", ()):
        # Attributes that Python's tuple leaves out are further outputs.
        return fields + getattr(result, "on_request", ())
    if sole := re.search(r"^Returns:\n +(\w+)", text, re.MULTILINE):
        return (sole[1],)
    raise TypeError(f"{function.__name__} must return a NamedTuple or name its output in Returns:")


@cache
def described(name: str) -> Function:
    if name not in TOOLBOX and name not in _SERVICES:
        raise ValueError(f"slep {slep.__version__} has no function {name!r}")
    function = _SERVICES.get(name) or getattr(slep, name)
    text = inspect.getdoc(function) or ""
    positional = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
    ]
    # A trailing underscore only keeps a name such as lambda apart from Python's keywords.
    return Function(
        name,
        _ADAPTERS.get(name, function),
        inputs=tuple(parameter.name.rstrip("_") for parameter in positional),
        defaults=tuple(p.default for p in positional if p.default is not p.empty),
        unread=frozenset(p.name for p in positional if p.annotation is object),
        outputs=tuple(output.rstrip("_") for output in _output_names(function, text)),
        help=text,
    )


def _common_options(opts: Any) -> Struct:
    """Other fields need not survive the journey, so sll_opts.m fills them in where they are []."""
    cleaned = slep.sll_opts(opts)
    blank = np.empty((0, 0))
    return Struct(
        **{name: cleaned[name] if name in COMMON_FIELDS else blank for name in vars(cleaned)}
    )


def _invCov_on_copies(Theta: Any, W: Any, *rest: Any) -> Any:
    """MATLAB's arrays are never written to."""
    return slep.invCov(np.array(Theta), np.array(W), *rest)


def _product(operator: Any, x: Any) -> Array:
    """The product of partialDCT.m.

    Returns:
        y: operator times x.
    """
    x = real_array(x, "the factor of a partialDCT")
    if x.ndim != 2 or len(x) != operator.shape[1]:
        raise ValueError(f"an operator of size {operator.shape} cannot multiply size {x.shape}")
    return operator @ x


def _check(value: Any) -> float:
    """Nothing: reading the request has checked the arguments of a partialDCT.

    Returns:
        passed: 1.
    """
    return 1.0


def _versions() -> str:
    """What mexC.m and slep_selftest.m report.

    Returns:
        text: the versions of slep, Python, NumPy and SciPy.
    """
    return (
        f"slep {slep.__version__}, NumPy {np.__version__}, SciPy {scipy.__version__}, "
        f"Python {platform.python_version()} at {sys.executable}"
    )


# Toolbox functions that MATLAB reaches through a wrapper, and what only the .m files call.
_ADAPTERS: dict[str, Callable[..., Any]] = {
    "sll_opts": _common_options,
    "invCov": _invCov_on_copies,
}
_SERVICES: dict[str, Callable[..., Any]] = {
    "mtimes": _product,
    "check": _check,
    "versions": _versions,
}
