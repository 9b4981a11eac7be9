"""Answer one call from MATLAB."""

import warnings
from array import array

import numpy as np

from slep._ext.toolbox.bridge import direct_arguments
from slep.bridge import reply, request
from slep.bridge.functions import described
from slep.toolbox.description import Function

PROTOCOL = 1


# No annotations: MATLAB converts arguments according to them.
def matlab_call(protocol, form, name, wanted, *parts):  # type: ignore[no-untyped-def]
    """Call a toolbox function for the .m files. Errors and warnings travel in the reply."""
    if form == "direct":
        try:
            return _answer_direct(_function(protocol, name), parts, wanted)
        except Exception:
            # Some shapes were lost on the way, so only a packed call can judge the arguments.
            return array("d", [reply.RETRY, 0])
    # Entering also forgets which warnings were shown, so each call gives its own.
    with warnings.catch_warnings(record=True) as caught:
        try:
            function = _function(protocol, name)
            return reply.answer(_outputs(function, *request.unpack(iter(parts)), wanted), caught)
        except Exception as error:
            return reply.full(caught, error)


def _function(protocol: float, name: str) -> Function:
    if protocol != PROTOCOL:
        raise RuntimeError(
            "the .m files on the path belong to another version of slep; run "
            '"python -m slep matlab" (or "octave") again and use the path that it prints'
        )
    return described(name)


def _answer_direct(function: Function, parts: tuple[object, ...], wanted: float) -> array:
    arguments = direct_arguments(parts)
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
