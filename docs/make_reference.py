"""Write reference.md from the docstrings: ``python docs/make_reference.py``."""

import inspect
import re
from itertools import groupby
from pathlib import Path

import slep
from slep._core.names import TOOLBOX
from slep.bridge.functions import described
from slep.toolbox.engine.field_help import SHARED

PAGE = Path(__file__).with_name("reference.md")
HEAD = """\
# Toolbox reference

Every SLEP function, as `help(slep.<name>)` in Python and `help <name>` in MATLAB describe it.
A has m rows and n columns, and there are k tasks or classes. [The toolbox](toolbox.md) gives the
forms of `opts` and the shapes in Python. `python docs/make_reference.py` writes this page.
"""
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
        function = described(name)
        call = f"{', '.join(function.outputs)} = {name}({', '.join(function.inputs)})"
    text = without_shared_options(inspect.getdoc(getattr(slep, name)) or "")
    return f"### {name}\n\n```text\n{call}\n\n{text}\n```\n"


def page() -> str:
    families = [(module, list(names)) for module, names in groupby(TOOLBOX, TOOLBOX.get)]
    index = ["| Family | Functions |", "|---|---|"]
    entries = []
    for module, names in families:
        title = str(module).rpartition(".")[2].replace("_", " ").capitalize()
        index.append(f"| {title} | {', '.join(f'[{n}](#{n.lower()})' for n in names)} |")
        entries += [f"## {title}\n", *map(entry, names)]
    shared = ["## Shared options\n", "| Field | (Default) and meaning |", "|---|---|"]
    shared += [f"| `{name}` | {text.lstrip(': ')} |" for name, text in SHARED.items()]
    shared = [line.replace("||x||", "norm(x)") for line in shared]
    return "\n".join([HEAD, *index, "", *shared, "", *entries])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
