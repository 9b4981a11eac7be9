"""From a job back to the command line that makes it."""

import re
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from slep.cli import COMMANDS
from slep.cli.terminal import flag
from slep.jobs import Job, Kind, Setting


def command_line(job: Job) -> str:
    """The job's command for a POSIX shell, or for PowerShell. Its inputs must be paths."""
    quote = _for_powershell if sys.platform == "win32" else shlex.quote
    return " ".join(map(quote, ["slep", *words_of(job)]))


def words_of(job: Job) -> list[str]:
    (command,) = (name for name, command in COMMANDS.items() if command.job == type(job).__name__)
    values, operands, flags = job.values(), [], list[str]()
    for setting in job.settings():
        value: Any = values.get(setting.name, setting.default)
        if setting.is_operand and value is not None:
            operands += [_operand(entry) for entry in (value if setting.many else [value])]
        elif value != setting.default:
            flags += _flags(setting, value)
    return [command, *operands, *flags]


def _operand(text: str) -> str:
    return f"./{text}" if text.startswith("-") else text


def _flags(setting: Setting, value: Any) -> Iterator[str]:
    name = flag(setting.name)
    if setting.kind is Kind.SWITCH:
        yield name if value else flag(f"no_{setting.name}")
        return
    if setting.kind is Kind.PAIRS:
        texts = [f"{key}={entry}" for key, entry in value.items()]
    else:
        texts = list(map(str, value if setting.many else [value]))
    # After "=", a value that starts with a dash is not taken for a flag.
    if setting.kind is Kind.OUTPUT or any(re.match(r"-(?![\d.]+$)", text) for text in texts):
        for text in texts:
            yield from [f"{name}={text}"] if text.startswith("-") else [name, text]
    else:
        yield from [name, *texts]


def _for_powershell(word: str) -> str:
    """Quote a word for PowerShell, which also ends a string at a typographic quote."""
    if re.fullmatch(r"(--)?[\w/\\:=][\w./\\:=-]*", word, re.ASCII):
        return word
    return "'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'"
