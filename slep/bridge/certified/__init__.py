"""The Python end of slep_path.m, slep_cv.m and slep_predict.m; see docs/matlab-certified.md."""

from typing import Any

from slep.bridge.certified.fitting import slep_cv, slep_path
from slep.bridge.certified.prediction import slep_predict
from slep.bridge.certified.wording import in_matlab_terms


def outputs_of(name: str, arguments: list[Any]) -> list[object]:
    with in_matlab_terms():
        if name == "slep_predict":
            return slep_predict(*arguments)
        return [(slep_cv if name == "slep_cv" else slep_path)(*arguments)]
