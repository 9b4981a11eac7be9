"""The inputs and outputs of a toolbox function, as SLEP names and shapes them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Annotated, Any, get_args, get_origin

import numpy as np

from slep._core.names import ROLES, TOOLBOX, Role
from slep._ext.toolbox.bridge import as_matrix
from slep.toolbox.engine.signatures import FurtherOutputs, NamedFields, Unread
from slep.toolbox.engine.structs import Struct
from slep.toolbox.engine.traits import Traits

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
    defaults: tuple[object, ...]
    unread: frozenset[str]
    outputs: tuple[str, ...]
    on_request: tuple[str, ...]  # the last outputs, which in Python are attributes of the result
    help: str
    is_kernel: bool
    traits: Traits

    @property
    def required(self) -> int:
        return len(self.inputs) - len(self.defaults)

    @cached_property
    def data_positions(self) -> list[int]:
        return [i for i, name in enumerate(self.inputs) if name in ("A", "y", "Y")]

    def with_defaults(self, arguments: list[object]) -> list[object]:
        """The .m files pass [] for an optional argument that was left out."""
        return arguments[: self.required] + [
            default if isinstance(given, np.ndarray) and given.size == 0 else given
            for given, default in zip(arguments[self.required :], self.defaults, strict=True)
        ]

    def outputs_for(self, arguments: list[object], wanted: float) -> list[object]:
        """The first ``wanted`` outputs, and at least one, in MATLAB's shapes."""
        result = self.run(*arguments)
        if len(self.outputs) == 1:
            result = (result,)
        result = (*result, *(getattr(result, name) for name in self.on_request))
        return list(map(_in_matlab_shape, result, self.outputs[: int(wanted) or 1]))


def _in_matlab_shape(value: object, name: str) -> object:
    if isinstance(value, _NUMERIC):
        return as_matrix(value, name in ROWS)
    if isinstance(value, Struct):
        return {field: _in_matlab_shape(entry, field) for field, entry in vars(value).items()}
    return value


def _output_names(name: str, result: object) -> tuple[str, ...]:
    if isinstance(result, NamedFields):
        return result._fields
    if get_origin(result) is Annotated:
        return get_args(result)[1:]
    raise TypeError(f'{name} must return a NamedTuple, or name its output: Annotated[Array, "x"]')


def toolbox_function(name: str) -> Function:
    return describe(name, getattr(import_module(f"slep.{TOOLBOX[name]}"), name))


def describe(name: str, function: Callable[..., object]) -> Function:
    """Describe a function from its Python signature and docstring."""
    signature = inspect.signature(function, eval_str=True)
    result = signature.return_annotation
    on_request = result.on_request if isinstance(result, FurtherOutputs) else ()
    positional = [
        parameter
        for parameter in signature.parameters.values()
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
    ]
    # A trailing underscore only keeps a name such as lambda apart from Python's keywords.
    return Function(
        name,
        function,
        inputs=tuple(parameter.name.rstrip("_") for parameter in positional),
        defaults=tuple(p.default for p in positional if p.default is not p.empty),
        unread=frozenset(p.name for p in positional if p.annotation is Unread),
        outputs=tuple(output.rstrip("_") for output in _output_names(name, result) + on_request),
        on_request=on_request,
        help=inspect.getdoc(function) or "",
        is_kernel=ROLES.get(name) is Role.KERNEL,
        traits=Traits.of(function),
    )
