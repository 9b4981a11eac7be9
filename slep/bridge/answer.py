"""Answer one call from MATLAB."""

import os
import warnings
from array import array
from contextlib import suppress
from typing import Any

import numpy as np

from slep._core.threads import host_limit
from slep._core.types import Array
from slep._ext.toolbox.bridge import direct_arguments
from slep.bridge import reply, request
from slep.bridge.functions import described
from slep.toolbox.description import Function

PROTOCOL = 2
CERTIFIED = ("slep_path", "slep_cv", "slep_predict")


def answer(protocol: float, form: str, *rest: Any) -> array | Array:
    if form == "direct":
        try:
            return _answer_direct(protocol, *rest)
        except Exception:
            # Some shapes were lost on the way, so only a packed call can judge the arguments.
            return array("d", [reply.RETRY, 0])
    if form == "fetch":
        return reply.take_large(*rest)
    # Entering also forgets which warnings were shown, so each call gives its own.
    with warnings.catch_warnings(record=True) as caught:
        try:
            return reply.answer(_outputs_packed(protocol, *rest), caught)
        except Exception as error:
            return reply.full(caught, error)


def _check(protocol: float) -> None:
    if protocol != PROTOCOL:
        raise RuntimeError(
            "the .m files on the path belong to another version of slep; run slep_setup again, or "
            'run "python -m slep matlab" (or "octave") and use the path that it prints'
        )


def _follow(host: dict[str, Any]) -> None:
    """Out of process, Python has a current folder of its own. A parfor worker has one thread."""
    host_limit.set(int(host["threads"]))
    with suppress(OSError):  # a call that reads no file works in a folder that was deleted
        os.chdir(host["folder"])


def _outputs_packed(
    protocol: float, name: str, wanted: float, host: dict[str, Any], *parts: Any
) -> list[object]:
    _check(protocol)
    _follow(host)
    arguments, singles = request.unpack(iter(parts))
    if name in CERTIFIED:
        from slep.bridge.certified import outputs_of

        return outputs_of(name, arguments)
    return _outputs(described(name), arguments, singles, wanted)


def _answer_direct(
    protocol: float, name: str, wanted: float, host: dict[str, Any], *parts: object
) -> array:
    _check(protocol)
    function, arguments = described(name), direct_arguments(parts)
    if host:
        _follow(host)
    if function.is_kernel:  # it gives no warnings, and listening would cost as much as it does
        return reply.answer(function.outputs_for(arguments, wanted), ())
    # Given samples and features, any other row is a vector or is refused.
    if "A" in function.inputs and min(np.shape(arguments[function.inputs.index("A")])) < 2:
        raise ValueError("A may be one sample or one feature")
    singles = [_is_single(part) for part in parts]
    with warnings.catch_warnings(record=True) as caught:
        return reply.answer(_outputs(function, arguments, singles, wanted), caught)


def _is_single(part: object) -> bool:
    return isinstance(part, (memoryview, array, np.ndarray)) and np.asarray(part).dtype == "f"


def _outputs(
    function: Function, arguments: list[object], singles: list[bool], wanted: float
) -> list[object]:
    outputs = function.outputs_for(function.with_defaults(arguments), wanted)
    if any(singles[position] for position in function.data_positions):
        outputs[0] = _in_single(outputs[0], function.outputs[0])
    return outputs


def _in_single(output: object, name: str) -> object:
    """The coefficients of a solver in single precision, as SLEP returns them for such data."""
    if isinstance(output, dict):
        return {field: _in_single(value, field) for field, value in output.items()}
    return np.asarray(output, np.float32) if name in ("x", "X", "W") else output
