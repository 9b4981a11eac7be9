"""Write the recorder's table of SLEP functions: ``python -m slep.bridge.generate_recorder``."""

import numpy as np
import scipy.io

from slep._core.names import ROLES, Role
from slep.bridge.folders import MATLAB_COMPAT
from slep.bridge.functions import described
from slep.bridge.generate import NAMES
from slep.toolbox.description import Function

REFERENCE_DATA = MATLAB_COMPAT.parent / "reference_data"
TABLE = MATLAB_COMPAT.parent / "matlab_recorder" / "private" / "slep_functions.m"

# The arguments, counted from 1, into which SLEP's MEX files write.
_OVERWRITES = {"invCov": [1, 2], "overlapping": [8]}

_TEMPLATE = """\
function functions = slep_functions()
% The functions to record: whether each is a solver, its number of outputs, the arguments into
% which it writes, the argument that is q or holds it, and the usual tolerance of each output.

% Generated from reference_data by: python -m slep.bridge.generate_recorder
listed = {{
{rows}
    }};
functions = cell2struct(listed, {{'name', 'is_solver', 'outputs', 'overwrites', 'q', 'tol'}}, 2).';
end
"""


def usual_tolerances(name: str) -> list[float]:
    """The median for each output over the cases that hold SLEP's own answer, if there are any."""
    cases = scipy.io.loadmat(REFERENCE_DATA / f"{name}.mat")["cases"].flat
    rows = [case["tol"].item().ravel() for case in cases if case["kind"].item() == "match"]
    # NaN sorts last, so it is the median of an output that most cases do not compare.
    return list(np.sort(rows, axis=0)[len(rows) // 2]) if rows else []


def _position_of_q(function: Function) -> str:
    recipe = function.traits.recipe
    is_option = function.traits.delegate or (recipe and "q" in recipe.fields)
    holder = "opts" if is_option else "q"
    return str(function.inputs.index(holder) + 1) if holder in function.inputs else ""


def _row(name: str) -> str:
    is_solver = str(ROLES[name] is Role.SOLVER).lower()
    overwrites = ", ".join(map(str, _OVERWRITES.get(name, [])))
    tol = ", ".join(f"{tol:g}" for tol in usual_tolerances(name)).replace("nan", "NaN")
    outputs, q = len(described(name).outputs), _position_of_q(described(name))
    return f"    '{name}', {is_solver}, {outputs}, [{overwrites}], [{q}], [{tol}]"


def source() -> str:
    # The selection routines are no part of SLEP 4.1, so a file of such a name is the user's own.
    names = [name for name in NAMES if ROLES[name] is not Role.ROUTINE]
    return _TEMPLATE.format(rows="\n".join(map(_row, names)))


if __name__ == "__main__":
    TABLE.write_text(source(), "utf-8", newline="\n")
