"""A solver's z and the fields of its opts as settings, from the solver's own help."""

import re
from collections.abc import Mapping
from dataclasses import MISSING, replace
from functools import partial

from slep._core.names import SOLVERS
from slep.jobs import values as typed
from slep.jobs.requests.solver import OPTS, BolassoJob, SolverJob, ToolboxJob
from slep.jobs.settings import Kind, Section, Setting
from slep.jobs.wording import phrase
from slep.toolbox.description import toolbox_function
from slep.toolbox.engine.recipe import Recipe
from slep.toolbox.solvers.paths import recipe_of

LEVELS = ("z", "lambda", "lambda1", "lambda2")
# As in "tol (1e-3): the tolerance", where the default may be absent.
_ENTRY = re.compile(r"(?:\((?P<default>.*?)\))?: (?P<text>.*)")


def takes_shares(recipe: Recipe, opts: Mapping[str, object]) -> bool:
    """Whether z may be one share of lambda_max."""
    is_allowed = "rFlag" not in opts or typed.parse(opts["rFlag"], "rFlag") == 1
    return "rFlag" in recipe.fields and not recipe.takes_pair and bool(is_allowed)


def expanded(kind: type[ToolboxJob], values: Mapping[str, object]) -> list[Setting]:
    """The job's settings for the solver that `values` name."""
    own = {setting.name: setting for setting in kind.settings()}
    names = tuple(name for name in SOLVERS if _serves(name, kind))
    own["solver"] = replace(own["solver"], choices=names, about=partial(_summaries, names))
    del own["opt"]
    if (name := str(values.get("solver"))) not in names:
        return list(own.values())
    solver, recipe = toolbox_function(name), recipe_of(name)
    if {"A", "S"} & set(solver.inputs):
        own["data"] = replace(own["data"], default=MISSING)
    opts = {key.removeprefix(OPTS): values[key] for key in values if key.startswith(OPTS)}
    fields = _fields(name)
    if kind.least_share and recipe and takes_shares(recipe, opts):
        fields["rFlag"] = fields["rFlag"].replace("(0)", "(0; without z, 1)")
    else:
        arguments = _section(name, "Args")
        text = " ".join(f"{z}{arguments[z]}" for z in LEVELS if z in arguments).removeprefix("z: ")
        own["z"] = replace(own["z"], text=text, default=MISSING)
    own["z"] = replace(own["z"], read=partial(_numbers, "$z"))
    if solver.traits.delegate and (worker := recipe_of(str(opts.get(solver.traits.delegate)))):
        fields |= worker.fields
    has_others = bool(values.get("opts") or values.get("tasks"))
    return [*own.values(), *(_option(*entry, has_others) for entry in fields.items())]


def _serves(name: str, kind: type[ToolboxJob]) -> bool:
    if kind is SolverJob:
        return True
    recipe = recipe_of(name)
    return bool(recipe and not (kind is BolassoJob and recipe.logistic))


def _summaries(names: tuple[str, ...]) -> dict[str, str]:
    return {name: toolbox_function(name).help.partition("\n")[0] for name in names}


def _fields(name: str) -> dict[str, str]:
    return dict(recipe.fields) if (recipe := recipe_of(name)) else _section(name, "Options")


def _section(name: str, title: str) -> dict[str, str]:
    """What follows each name in a section of a solver's help. "as in" refers to another's."""
    body = re.search(rf"^{title}:\n((?:    .*\n?)+)", toolbox_function(name).help, re.MULTILINE)
    entries: dict[str, str] = {}
    for line in re.sub(r"\n {8}", " ", body[1] if body else "").splitlines():
        names, rest = re.split(r"(?= \(|:)", line.strip(), maxsplit=1)
        other = re.fullmatch(r": as in (\w+)\.", rest)
        there = _section(other[1], title) if other and other[1] in SOLVERS else {}
        entries |= {key.rstrip("_"): there.get(key, rest.strip()) for key in names.split(", ")}
    return entries


def _option(name: str, entry: str, may_be_elsewhere: bool) -> Setting:
    found = _ENTRY.match(entry)
    default, text = (found["default"], found["text"]) if found else (None, entry)
    if default == "required":
        default = None if may_be_elsewhere else MISSING
    is_number = isinstance(default, str) and default[0] in "-0123456789"
    read = partial(_numbers if is_number else _checked, OPTS + name)
    return Setting(
        Section.SOLVER, Kind.VALUE, "VALUE", text, read=read, name=OPTS + name, default=default
    )


def _checked(name: str, text: str) -> str:
    typed.parse(text, phrase(name))
    return text


def _numbers(name: str, text: str) -> str:
    if isinstance(typed.parse(text, phrase(name)), str):
        raise ValueError(phrase(f"{name} is {{!r:.60}}; it must be written in numbers", text))
    return text
