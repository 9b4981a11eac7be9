"""How a SLEP solver is made from the engine. The base class holds what most solvers do."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from slep._core.types import Array, ArrayLike, MatrixLike, OptsLike
from slep._ext.core.arguments import nonnegative, vector
from slep._ext.penalties.l1 import L1
from slep._ext.penalties.penalty import Penalty
from slep._ext.simd.vectors import inner
from slep._ext.toolbox.accelerated import Accelerated
from slep._ext.toolbox.stopping import Progress
from slep.toolbox.engine import field_help
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.options import COMMON_FIELDS, Options
from slep.toolbox.engine.referee import referee_for
from slep.toolbox.engine.starts import Scaling, start_factor
from slep.toolbox.engine.structs import Struct

HALVE = 0.0  # as a restart's step constant
LEAST_START_NORM = 1e-6  # SLEP leaves a shorter starting direction unscaled

# z as a recipe's `level` returns it and its `terms` takes it: a float, or a pair of them.
Level: TypeAlias = Any
Outputs: TypeAlias = dict[str, Array | float | Struct]


class Flag(Enum):
    """What a solver makes of mFlag = 1 or lFlag = 1."""

    READ = auto()
    IGNORED = auto()
    REJECTED = auto()


class Scheme(NamedTuple):
    lifted: bool
    adaptive: bool


class Terms(NamedTuple):
    """The objective is the loss + ½·ridge·‖x‖² + lam·penalty. For a ball, lam is its radius."""

    penalty: Penalty
    lam: float
    ridge: float = 0


class Start(NamedTuple):
    x: Array
    c: Array
    prediction: Array
    gradient: Array | None = None  # of the loss in x, if it came with the prediction


class Run(NamedTuple):
    x: Array
    c: Array
    funVal: Array
    ValueL: Array


@dataclass(frozen=True)
class Recipe:
    """One solver. A family of solvers is a subclass that states its ``terms``."""

    name: str
    logistic: bool = False
    layout: Layout = Layout.SINGLE
    has_ridge: bool = False
    lifting: Flag = Flag.REJECTED
    adapting: Flag = Flag.REJECTED
    largest_ratio: float = 1  # of z under rFlag = 1
    scaling: Scaling = Scaling.PENALISED
    zero_intercept: bool = False  # under init = 2, instead of the log-odds
    restart_constant: float | None = None  # L after a restart; None if rStartNum is not read

    is_constrained: ClassVar[bool] = False
    is_nonnegative: ClassVar[bool] = False  # x ≥ 0, with no order among its entries
    is_l1: ClassVar[bool] = False  # the penalty, or the ball, is that of the plain L1 norm
    takes_pair: ClassVar[bool] = False  # z holds two weights
    holds_weights: ClassVar[bool] = False  # they are inside the penalty, so each z has its own
    second_field: ClassVar[str] = "rsL2"  # the option that weighs a second term, if z does not
    z_help: ClassVar[str] = "the weight of the penalty, at least 0."

    def is_norm(self, levels: Array) -> bool:
        """Whether the penalty is one that the certified solver takes, at all these z."""
        return not self.is_constrained

    def own_fields(self) -> dict[str, str]:
        """The options that only this family reads, with their help."""
        return {}

    @cached_property
    def fields(self) -> dict[str, str]:
        """Every option that has an effect, with its help."""
        read = {
            "rFlag": not self.is_constrained,
            "rsL2": self.has_ridge,
            "c0": self.logistic,
            "sWeight": self.logistic and self.layout is Layout.SINGLE,
            "mFlag": self.lifting is Flag.READ,
            "lFlag": self.adapting is Flag.READ,
            "rStartNum": self.restart_constant is not None,
        }
        shared = {name: text for name, text in field_help.SHARED.items() if read.get(name, True)}
        own = self.own_fields() | (field_help.TASKS if self.layout is Layout.TASKS else {})
        return own | shared | own

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset((*self.fields, *COMMON_FIELDS))

    def read(
        self, A: MatrixLike, y: ArrayLike, opts: OptsLike, keywords: dict[str, object]
    ) -> Inputs:
        options = Options(self.name, opts, keywords, self.known)
        return Inputs(A, y, options, self.layout, self.logistic)

    def level(self, z: object, options: Options, name: str = "z") -> Level:
        """z, checked."""
        level = nonnegative(z, name)
        if self.is_constrained:
            if level == 0:
                raise ValueError(f"{name} is 0; the radius must be above 0")
        elif level > self.largest_ratio and options.flag("rFlag"):
            raise ValueError(
                f"{name} is {level:g}; under opts.rFlag = 1 it is a fraction, from 0 to 1"
            )
        return level

    def terms(self, inputs: Inputs, z: Level) -> Terms:
        raise NotImplementedError

    def ridge(self, options: Options) -> float:
        return nonnegative(options.fields["rsL2"], "opts.rsL2") if options.reads("rsL2") else 0

    def scheme(self, options: Options) -> Scheme:
        lifted = self._flag(options, "mFlag", self.lifting)
        adaptive = self._flag(options, "lFlag", self.adapting)
        if adaptive and not lifted and self.lifting is Flag.READ:
            raise ValueError(f"opts.lFlag is 1; in {self.name} that needs opts.mFlag = 1")
        return Scheme(lifted, adaptive)

    def _flag(self, options: Options, name: str, policy: Flag) -> bool:
        if policy is Flag.IGNORED or not options.flag(name):
            return False
        if policy is Flag.REJECTED:
            raise ValueError(f"opts.{name} is 1; {self.name} supports only 0")
        return True

    def watches_all(self, scheme: Scheme) -> bool:
        """Whether tFlag 3 and 4 measure c and the lifted bounds as well as x."""
        return False

    def start(self, inputs: Inputs, terms: Terms) -> Start:
        options, init = inputs.options, inputs.options.init
        if init != 2 and "x0" in options:
            x = inputs.given_coefficients()
        elif init != 2 and not self.logistic:
            x = self.direction(inputs)
        else:
            x = np.zeros((inputs.n, inputs.k))
        if self.logistic:
            return Start(x, self.intercepts(inputs), inputs.design.forward(x))
        sweep, factor = inputs.live_set.sweep, 1.0
        both = sweep.normal_product(x) if sweep and "x0" not in options else None
        prediction, normal = both or (inputs.design.forward(x), None)
        if init == 0:
            factor = self.factor(inputs, terms, x, prediction)
            x *= factor
            prediction *= factor
        gradient = None if normal is None else factor * normal - inputs.correlation()
        return Start(x, np.empty(0), prediction, gradient)

    def direction(self, inputs: Inputs) -> Array:
        """Where a least-squares run starts without x0, before it is scaled."""
        return inputs.correlation().copy()

    def start_norm(self, inputs: Inputs, terms: Terms, direction: Array) -> float | None:
        """The norm of the direction, or None if it is not to be scaled."""
        norm = L1(direction.size).evaluate(direction)
        return norm if norm >= LEAST_START_NORM else None

    def factor(self, inputs: Inputs, terms: Terms, direction: Array, prediction: Array) -> float:
        norm = self.start_norm(inputs, terms, direction)
        if norm is None:
            return 1
        if self.layout is Layout.CLASSES:
            prediction = prediction.reshape(inputs.k, -1)
        ridge_term = terms.ridge * inner(direction, direction)
        return start_factor(self.scaling, norm, prediction, inputs.y, terms.lam, ridge_term)

    def intercepts(self, inputs: Inputs) -> Array:
        if inputs.options.init == 2:
            return np.zeros(inputs.k) if self.zero_intercept else inputs.log_odds()
        if "c0" in inputs.options:
            return inputs.given_intercepts()
        return self.default_intercepts(inputs)

    def default_intercepts(self, inputs: Inputs) -> Array:
        return inputs.log_odds()

    def progress(self, options: Options, scheme: Scheme) -> Progress:
        restarts = self.restart_constant is not None and not scheme.lifted
        period = options.number("rStartNum", 0) if restarts else 0
        return Progress(options.tFlag, options.tol, options.maxIter, period)

    def run(self, inputs: Inputs, terms: Terms) -> Run:
        scheme = self.scheme(inputs.options)
        progress = self.progress(inputs.options, scheme)
        x, c, prediction, gradient = self.start(inputs, terms)
        method = Accelerated(
            inputs.live_set,
            inputs.loss,
            terms.penalty,
            lam=terms.lam,
            ridge=terms.ridge,
            L=(1 / inputs.y.size if self.logistic else 1) + terms.ridge,
            lifted=scheme.lifted,
            adaptive=scheme.adaptive,
            watch_all=self.watches_all(scheme),
            restart_constant=self.restart_constant or HALVE,
            reduction=inputs.reduction,
            referee=referee_for(2, jumps=True, shrinks=scheme.adaptive),
        )
        if gradient is not None:
            inputs.live_set.foresee(gradient)
        elif inputs.live_set.bound and inputs.is_origin(x, c):
            inputs.live_set.foresee(-inputs.correlation())
        method.run(x, c, prediction, progress)
        return Run(x, c, *progress.history())

    def outputs(self, inputs: Inputs, z: ArrayLike) -> Outputs:
        """The results of one call, by SLEP's names."""
        terms = self.terms(inputs, self.level(z, inputs.options))
        return shaped(inputs, self.run(inputs, terms))


@dataclass(frozen=True)
class PairRecipe(Recipe):
    """A solver whose z holds two weights."""

    takes_pair = holds_weights = True

    def level(self, z: object, options: Options, name: str = "z") -> tuple[float, float]:
        pair = vector(z, name)
        if pair.size < 2:
            raise ValueError(f"{name} has {pair.size} entries; {self.name} needs two weights")
        first, second = (Recipe.level(self, pair[i], options, f"{name}({i + 1})") for i in (0, 1))
        return first, second


def start_at_zero(recipe: Recipe, inputs: Inputs, terms: Terms) -> Start:
    """The usual start, except that least squares starts at 0 under init = 0 too."""
    if recipe.logistic or inputs.options.init != 0:
        return Recipe.start(recipe, inputs, terms)
    x: Array = np.zeros((inputs.n, inputs.k))
    return Start(x, np.empty(0), inputs.design.forward(x))


def shaped(inputs: Inputs, run: Run) -> Outputs:
    return {
        "x": run.x[:, 0] if inputs.gives_vector else run.x,
        "c": float(run.c[0]) if run.c.size == 1 else run.c,
        "funVal": run.funVal,
        "ValueL": run.ValueL,
    }


def share_of(ratio: float, lambda_max: float) -> float:
    """ratio·lambda_max, rounded up at 1 so that x = 0 survives the rounding of a gradient."""
    return lambda_max * (1 + 1e-12 if ratio == 1 else ratio)


def lasso_scale(inputs: Inputs) -> float:
    """The lasso's lambda_max under rFlag = 1, and else 1."""
    if not inputs.options.flag("rFlag"):
        return 1
    return L1(inputs.n * inputs.k).dual(inputs.correlation())
