"""Turn a recipe into a function with SLEP's signature, outputs and help."""

import inspect
import textwrap
from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar, cast, runtime_checkable

from slep._core.types import Array, ArrayLike, MatrixLike, OptsLike
from slep.toolbox.engine.inputs import Layout
from slep.toolbox.engine.recipe import Recipe
from slep.toolbox.engine.signatures import NamedFields


class LeastResult(NamedTuple):
    x: Array
    funVal: Array
    ValueL: Array


class LogisticResult(NamedTuple):
    x: Array
    c: float | Array  # an array has one intercept per task
    funVal: Array
    ValueL: Array


Result = TypeVar("Result", covariant=True)


@runtime_checkable
class Solver(Protocol[Result]):
    recipe: Recipe

    def __call__(
        self, A: MatrixLike, y: ArrayLike, z: ArrayLike, opts: OptsLike = None, **options: object
    ) -> Result: ...


def solver(recipe: Recipe, result: Callable[..., Result], description: str) -> Solver[Result]:
    """The public function of a recipe; the fields of the named tuple ``result`` are its outputs."""
    outputs = cast(NamedFields, result)._fields

    def function(
        A: MatrixLike, y: ArrayLike, z: ArrayLike, opts: OptsLike = None, **options: object
    ) -> Result:
        values = recipe.outputs(recipe.read(A, y, opts, options), z)
        return result(*[values[name] for name in outputs])

    function.__name__ = function.__qualname__ = recipe.name
    # Tracebacks and slep.testing know a function by its code.
    function.__code__ = function.__code__.replace(co_name=recipe.name)
    function.__module__ = type(recipe).__module__
    function.__annotations__["return"] = result
    function.__doc__ = _help(recipe, description, outputs)
    public = cast(Solver[Result], function)
    public.recipe = recipe
    return public


_OUTPUTS = {
    "funVal": "the objective after each iteration.",
    "ValueL": "the step constant L of each iteration; the step is 1/L.",
    "res": (
        "for each iteration, the numbers of features (pp) and groups (qq) that the proximal step "
        "screened out, its duality gap (gap), its passes (projStep), and the number of groups "
        "that are 0 (zg)."
    ),
}


def _help(recipe: Recipe, description: str, outputs: tuple[str, ...]) -> str:
    is_single = recipe.layout is Layout.SINGLE
    count = "m x k" if recipe.layout is Layout.CLASSES else "m"
    kind = "labels, -1 and +1 or 0 and 1" if recipe.logistic else "responses"
    arguments = [
        "A: the data, m samples by n features. It may be dense, sparse or a linear operator.",
        f"y: {count} {kind}.",
        f"z: {recipe.z_help}",
        "opts: the options below, as a struct or a dict. In Python they may also be keywords.",
    ]
    meanings = _OUTPUTS | {
        "x": (
            f"the {'n' if is_single else 'n x k'} coefficients after the last iteration. "
            "Unselected ones are exactly 0."
        ),
        "c": "the intercept." if is_single else "the k intercepts.",
    }
    return "\n\n".join(
        [
            inspect.cleandoc(description),
            _section("Args", arguments),
            options_help(recipe),
            _section("Returns", [f"{name}: {meanings[name]}" for name in outputs]),
        ]
    )


def options_help(recipe: Recipe) -> str:
    entries = [f"{name} {text}".replace(" :", ":", 1) for name, text in recipe.fields.items()]
    return _section("Options", entries)


def _section(title: str, entries: list[str]) -> str:
    wrapper = textwrap.TextWrapper(92, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return "\n".join([f"{title}:", *map(wrapper.fill, entries)])
