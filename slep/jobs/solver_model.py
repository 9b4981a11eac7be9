"""A toolbox solver's coefficients as a model, which can be saved and predict other tables."""

import numpy as np

from slep._core.types import Array
from slep.jobs.call import Call
from slep.losses import Logistic, Squares
from slep.solve import Fit
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.options import Options


def model_of(call: Call, x: Array, c: Array | None) -> Fit | None:
    """A Fit in the units of the data, with no gap. None for tasks, or for scaled rows."""
    recipe, data, k = call.traits.recipe, call.data, x.shape[1]
    if recipe is None or data is None or recipe.layout is Layout.TASKS:
        return None
    options = Options(recipe.name, call.opts, {}, recipe.known)
    if options.nFlag == 2 or (recipe.logistic and k != 1 and not 2 < k == len(call.classes)):
        return None
    intercept = np.zeros(k) if c is None else np.array(c, float)
    if options.nFlag:
        inputs = Inputs(data.A, data.y, options, recipe.layout, recipe.logistic)
        centre, scale, _ = inputs.normalisation
        x = x * np.asarray(scale)[:, None]
        intercept -= centre @ x
    fit = Fit(
        x[:, 0] if k == 1 else x,
        float(intercept[0]) if k == 1 else intercept,
        lam=float(np.ravel(call.given["z"])[0]),
        objective=np.nan,
        gap=np.nan,
        converged=False,
        iterations=0,
        classes=np.array(call.classes or [-1, 1]) if recipe.logistic else None,
        loss=Logistic() if recipe.logistic else Squares(),
    )
    is_named = len(data.response_names) == k and not (recipe.logistic and k > 1)
    return fit.with_names(
        features=data.feature_names, responses=data.response_names if is_named else None
    )
