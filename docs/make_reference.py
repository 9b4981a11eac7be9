"""Write reference.md from the docstrings: ``python docs/make_reference.py``."""

import inspect
import re
from pathlib import Path

import slep
from slep._core.names import TOOLBOX
from slep.toolbox.description import toolbox_function
from slep.toolbox.engine.field_help import SHARED

PAGE = Path(__file__).with_name("reference.md")
HEAD = """\
# Toolbox reference

Every SLEP function, as `help(slep.<name>)` in Python and `help <name>` in MATLAB describe it.
A has m rows and n columns, and there are k tasks or classes. [The toolbox](toolbox.md) gives the
forms of `opts` and the shapes in Python. `python docs/make_reference.py` writes this page.
"""
# Each family is named with its modules of slep.toolbox, in the order of the page.
FAMILIES = {
    "Options and starting points": "engine.options engine.starts",
    "Lasso and L1 ball": "solvers.l1",
    "Lasso on data in files": "solvers.sequential",
    "Group lasso, multi-task and multi-class": "solvers.groups",
    "Sparse group lasso": "solvers.sparse_group",
    "Tree-structured groups": "solvers.tree",
    "Overlapping groups": "solvers.overlapping",
    "Fused lasso": "solvers.fused",
    "Tasks in order": "solvers.tesla",
    "Ordered coefficients": "solvers.order",
    "Trace norm": "solvers.trace_accelerated solvers.trace_primal_dual",
    "Sparse inverse covariance": "solvers.inverse_covariance",
    "Paths of solutions": "solvers.paths",
    "Testing and cross-validation": "selection.validation",
    "Stability selection and Bolasso": "selection.stability",
    "Partial discrete cosine transform": "partial_dct",
    "Kernels for the L1 ball": "kernels.ball",
    "Kernels for groups": "kernels.groups",
    "Kernels for trees": "kernels.tree",
    "Kernel for overlapping groups": "kernels.overlapping",
    "Kernels for the fused lasso": "kernels.fused",
    "Kernels for ordered coefficients": "kernels.order",
}
OPTION = re.compile(r"^    (\w+)( ?[(:].*(?:\n        .*)*)\n?", re.MULTILINE)


def without_shared_options(text: str) -> str:
    """They are described once, at the top."""
    names = []

    def drop(entry: re.Match[str]) -> str:
        if " ".join(entry[2].split()) != SHARED.get(entry[1]):
            return entry[0]
        names.append(entry[1])
        return ""

    text = OPTION.sub(drop, text)
    return text.replace("\n\nReturns:", f"\n    {', '.join(names)}\n\nReturns:") if names else text


def entry(name: str) -> str:
    if name == "partialDCT":
        call = "A = partialDCT(n, m, J)"
    else:
        function = toolbox_function(name)
        call = f"{', '.join(function.outputs)} = {name}({', '.join(function.inputs)})"
    text = without_shared_options(inspect.getdoc(getattr(slep, name)) or "")
    return f"### {name}\n\n```text\n{call}\n\n{text}\n```\n"


def families() -> dict[str, list[str]]:
    titles = {f"toolbox.{part}": title for title in FAMILIES for part in FAMILIES[title].split()}
    members: dict[str, list[str]] = {title: [] for title in FAMILIES}
    for name, module in TOOLBOX.items():
        members[titles[module]].append(name)  # a KeyError here means that FAMILIES lacks a module
    return members


def page() -> str:
    index = ["| Family | Functions |", "|---|---|"]
    entries = []
    for title, names in families().items():
        index.append(f"| {title} | {', '.join(f'[{n}](#{n.lower()})' for n in names)} |")
        entries += [f"## {title}\n", *map(entry, names)]
    shared = ["## Shared options\n", "| Field | (Default) and meaning |", "|---|---|"]
    shared += [f"| `{name}` | {text.lstrip(': ')} |" for name, text in SHARED.items()]
    shared = [line.replace("||x||", "norm(x)") for line in shared]
    return "\n".join([HEAD, *index, "", *shared, "", *entries])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
