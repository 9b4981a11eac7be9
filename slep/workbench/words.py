"""The window's names for settings, and its wording of their help."""

import re

from slep.jobs import Kind, Setting, worded
from slep.jobs.requests.solver import OPTS

# Any other label is the setting's own name.
_LABELS = {
    "jobs": "Threads",
    "lam": "Lambda",
    "n_lambdas": "Lambda count",
    "on_missing": "Missing values",
    "opts": "opts file",
    "plink": "Genotypes",
    "tol": "Tolerance",
    "unpenalized": "Unpenalised",
    "z": "z",
}


def label_of(name: str) -> str:
    return name if name.startswith(OPTS) else _LABELS.get(name, name.replace("_", " ").capitalize())


def spelt(name: str) -> str:
    """A setting's label, as it is written within a sentence."""
    return f"“{label_of(name)}”"


def title_of(setting: Setting) -> str:
    """A tick, like a flag, asks for the opposite of the default."""
    is_negative = setting.kind is Kind.SWITCH and setting.default
    return label_of(f"no_{setting.name}" if is_negative else setting.name)


def help_of(setting: Setting) -> str:
    """The help, without what refers to the page of a command's help."""
    text = worded(setting.help, spelt).replace("DATA", "the data")
    return re.sub(r"^one of those below \((default: .*?)\)", r"\1", text)
