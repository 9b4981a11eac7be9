"""The losses of `slep.fit` and `slep.path`. Choose one that suits the response y.

Give an instance, such as `Huber(delta=2)`, or a short name, such as "huber", for the default
parameters. In the formulas, p_i = a_i·x + c is the linear predictor of sample i, and w_i is its
weight.
"""

from slep.losses.base import BY_NAME, RESERVED_NAMES, Loss, LossLike, as_loss, least_squares
from slep.losses.baseline import Baseline
from slep.losses.cox import Cox
from slep.losses.huber import Huber
from slep.losses.logistic import Logistic
from slep.losses.multinomial import Multinomial
from slep.losses.poisson import Poisson
from slep.losses.residual import ResidualLoss
from slep.losses.squares import Squares

RESERVED_NAMES.update(BY_NAME)

__all__ = [
    "BY_NAME",
    "Baseline",
    "Cox",
    "Huber",
    "Logistic",
    "Loss",
    "LossLike",
    "Multinomial",
    "Poisson",
    "ResidualLoss",
    "Squares",
    "as_loss",
    "least_squares",
]
