"""What a front end must know to bring a solver its data, where the signature does not tell."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from slep.toolbox.engine.functions import Solver
from slep.toolbox.engine.inputs import Layout
from slep.toolbox.engine.recipe import Recipe

Declared = TypeVar("Declared", bound=Callable[..., object])

_DECLARED: dict[Callable[..., object], "Traits"] = {}


@dataclass(frozen=True)
class Traits:
    """As a decorator, declares them for a solver that is not made from a recipe.

    Attributes:
        logistic: Whether y holds labels.
        layout: How tasks or classes lie in A and y.
        takes_cells: Whether tasks come as lists of matrices and responses, and not by opts.ind.
        recipe: That of the iteration, if it is the engine's and reads z and nFlag as usual.
        delegate: The option that names another solver, which does the work.
    """

    logistic: bool = False
    layout: Layout = Layout.SINGLE
    takes_cells: bool = False
    recipe: Recipe | None = None
    delegate: str | None = None

    def __call__(self, function: Declared) -> Declared:
        _DECLARED[function] = self
        return function

    @classmethod
    def following(cls, recipe: Recipe) -> "Traits":
        return cls(recipe.logistic, recipe.layout, recipe=recipe)

    @classmethod
    def of(cls, function: Callable[..., object]) -> "Traits":
        if isinstance(function, Solver):
            return cls.following(function.recipe)
        return _DECLARED.get(function, cls())
