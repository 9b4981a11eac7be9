"""Answer one call from MATLAB."""

import warnings
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from slep.bridge import reply, request
from slep.bridge.functions import Function, described

PROTOCOL = 1


# No annotations: MATLAB converts arguments according to them.
def matlab_call(protocol, form, name, wanted, *parts):  # type: ignore[no-untyped-def]
    """Call a toolbox function for the .m files. Errors and warnings travel in the reply."""
    # Entering also forgets which warnings were shown, so each call gives its own.
    with warnings.catch_warnings(record=True) as caught:
        try:
            if protocol != PROTOCOL:
                raise RuntimeError(
                    "the .m files on the path belong to another version of slep; run "
                    '"python -m slep matlab" (or "octave") again and use the path that it prints'
                )
            function = described(name)
            if form == "direct":
                outputs = function.outputs_for(request.direct(parts), wanted)
            else:
                outputs = _call_packed(function, parts, wanted)
        except Exception as error:
            # A direct call has lost some shapes, so only a packed one can judge the arguments.
            return array("d", [reply.RETRY, 0]) if form == "direct" else reply.full(caught, error)
    return reply.answer(outputs, caught)


def _call_packed(function: Function, parts: Sequence[Any], wanted: float) -> list[Any]:
    arguments, singles = request.unpack(iter(parts))
    outputs = function.outputs_for(function.with_defaults(arguments), wanted)
    if any(singles[position] for position in function.data_positions):
        outputs[0] = _in_single(outputs[0], function.outputs[0])
    return outputs


def _in_single(output: Any, name: str) -> Any:
    """The coefficients of a solver in single precision, as SLEP returns them for such data."""
    if isinstance(output, dict):
        return {field: _in_single(value, field) for field, value in output.items()}
    return output.astype(np.float32) if name in ("x", "X", "W") else output
