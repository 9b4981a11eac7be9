"""The functions that MATLAB can call: the toolbox's, and the services of the .m files."""

from dataclasses import replace
from functools import cache

import slep
from slep._core.names import TOOLBOX
from slep.bridge.services import ADAPTERS, SERVICES
from slep.toolbox.description import Function, describe, toolbox_function


@cache
def described(name: str) -> Function:
    if name in SERVICES:
        return describe(name, SERVICES[name])
    if name not in TOOLBOX:
        raise ValueError(f"slep {slep.__version__} has no function {name!r}")
    function = toolbox_function(name)
    return replace(function, run=ADAPTERS.get(name, function.run))
