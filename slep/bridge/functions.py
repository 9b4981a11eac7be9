"""What MATLAB sees of each function, read from its Python signature and docstring."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

import slep
from slep._ext.bridge import as_matrix
from slep._names import TOOLBOX
from slep.bridge.services import ADAPTERS, SERVICES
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
    is_kernel: bool

    @property
    def required(self) -> int:
        return len(self.inputs) - len(self.defaults)

    @cached_property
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
    if name not in TOOLBOX and name not in SERVICES:
        raise ValueError(f"slep {slep.__version__} has no function {name!r}")
    function = SERVICES.get(name) or getattr(slep, name)
    text = inspect.getdoc(function) or ""
    positional = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
    ]
    # A trailing underscore only keeps a name such as lambda apart from Python's keywords.
    return Function(
        name,
        ADAPTERS.get(name, function),
        inputs=tuple(parameter.name.rstrip("_") for parameter in positional),
        defaults=tuple(p.default for p in positional if p.default is not p.empty),
        unread=frozenset(p.name for p in positional if p.annotation is object),
        outputs=tuple(output.rstrip("_") for output in _output_names(function, text)),
        help=text,
        is_kernel="kernel" in TOOLBOX.get(name, ""),
    )
