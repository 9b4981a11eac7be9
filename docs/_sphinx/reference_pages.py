"""A Sphinx extension that says what the page of a public name holds, and links to it."""

import inspect
import re
from dataclasses import fields
from functools import cached_property
from pkgutil import resolve_name

from docutils import nodes
from plain_text import restructured
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

import slep
from slep._core.names import SUBPACKAGES

MODULES = [slep, *(getattr(slep, name) for name in SUBPACKAGES)]
NAMES = [f"{module.__name__}.{name}" for module in MODULES for name in module.__all__]
OBJECTS = {name: resolve_name(name) for name in NAMES}
CLASSES = {OBJECTS[name]: name for name in NAMES[::-1] if inspect.isclass(OBJECTS[name])}
# The ways to write each name. A plain word, such as `path`, is more often an argument.
SPELLINGS = {
    spelling: name
    for name in NAMES
    for spelling in (name, name.removeprefix("slep."), name.rpartition(".")[2])
    if not re.fullmatch("[a-z]+", spelling)
}
# Methods and properties that only serve other parts of slep.
INTERNAL = """
    absent absorbing beside cells_of check_last_row check_not_a_row coding coef_of coef_shape
    column_labels_of columns compiled_matrix convex cost deviations_of finite_weights fuse grid
    groups_among has_class_columns keys_beside labels_of layout of_fits output_labels refusal refuse
    ties without_row_names written"""


def aliases(name: str) -> list[str]:
    """All public names of the object that has this name."""
    return [other for other in NAMES if OBJECTS[other] is OBJECTS.get(name)]


def public_bases(name: str) -> list[type]:
    return [base for base in resolve_name(name).__mro__[1:] if base in CLASSES]


def parent(name: str) -> str | None:
    return next(map(CLASSES.get, public_bases(name)), None)


def members(name: str) -> list[tuple[str, str]]:
    """The kind and name of each method and property from slep that no public base class has."""
    kinds = {}
    for base in reversed(resolve_name(name).__mro__):
        if not base.__module__.startswith("slep."):
            continue
        for key, value in vars(base).items():
            if isinstance(value, property | cached_property):
                kinds[key] = "property"
            elif inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
                kinds[key] = "method"
    hidden = {key for base in public_bases(name) for key in dir(base)}.union(INTERNAL.split())
    return [(kinds[key], key) for key in sorted(kinds.keys() - hidden) if key[0] != "_"]


def entry(setting: slep.jobs.Setting) -> str:
    # The help of a switch says what the opposite of its default does.
    start = f"if {not setting.default}, " if setting.kind is slep.jobs.Kind.SWITCH else ""
    choices = ", ".join(f'`"{choice}"`' for choice in setting.about())
    end = f". The choices are {choices}" if choices else ""
    return f"    {setting.name}: {start}{setting.help}{end}"


def settings(job: type[slep.jobs.Job]) -> list[str]:
    """A job's fields have their help in a Setting, for the command line and the window."""
    names = {field.name for field in fields(job)}
    sections = {
        "Args:": [entry(each) for each in job.settings() if each.name in names],
        "In parameters:": [entry(each) for each in job.settings() if each.name not in names],
    }
    return [line for heading, lines in sections.items() if lines for line in ("", heading, *lines)]


def convert(
    app: Sphinx, what: str, name: str, value: object, options: object, lines: list[str]
) -> None:
    if what == "class" and issubclass(value, slep.jobs.Job):
        lines += settings(value)
    lines[:] = restructured("\n".join(lines)).split("\n")


def link_names(app: Sphinx, page: nodes.document) -> None:
    """Code in the text, such as `L1()`, becomes a link if it is a public name."""
    for code in list(page.findall(nodes.literal)):
        name = SPELLINGS.get(code.astext().partition("(")[0])
        if name and isinstance(code.parent, nodes.paragraph):
            link = pending_xref(
                refdomain="py", reftype="obj", reftarget=name, refdoc=app.env.docname
            )
            code.replace_self(link)
            link += code


def find_in_slep(
    app: Sphinx, env: BuildEnvironment, node: pending_xref, content: nodes.Element
) -> nodes.reference | None:
    """A docstring in any module may write `Fit` for slep.Fit."""
    if node.get("refdomain") != "py":
        return None
    python, page = env.domains["py"], node["refdoc"]
    target = SPELLINGS.get(node["reftarget"], f"slep.{node['reftarget']}")
    # Two modules may export one object, which has its page under only one of those names.
    target = next((name for name in aliases(target) if name in python.objects), target)
    return python.resolve_xref(env, page, app.builder, "obj", target, node, content)


def setup(app: Sphinx) -> dict[str, bool]:
    app.config.autosummary_context.update(members_of=members, parent_of=parent)
    app.connect("autodoc-process-docstring", convert)
    app.connect("doctree-read", link_names)
    app.connect("missing-reference", find_in_slep)
    return {"parallel_read_safe": True}
