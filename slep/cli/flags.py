"""From a job's settings to flags, and from what was typed to the job."""

import argparse
from collections.abc import Callable
from typing import Any

from slep.cli.terminal import flag
from slep.jobs import Job, Kind, Section, Setting, worded


def add_settings(parser: argparse.ArgumentParser, settings: list[Setting]) -> None:
    """A flag that is not given stays out of the namespace, so the default is the job's."""
    groups: dict[Section, argparse._ActionsContainer] = {Section.MAIN: parser}
    for setting in sorted(settings, key=lambda setting: setting.section.place):
        section = setting.section
        if section not in groups:
            groups[section] = parser.add_argument_group(section.title, section.note)
        names, keywords = _switch(setting) if setting.kind is Kind.SWITCH else _valued(setting)
        text = worded(setting.help, flag).replace("%", "%%")
        groups[section].add_argument(*names, **keywords, help=text, default=argparse.SUPPRESS)


def job_from(kind: type[Job], typed: dict[str, Any]) -> Job:
    return kind.from_values(
        {
            setting.name: dict(typed[setting.name])
            if setting.kind is Kind.PAIRS
            else typed[setting.name]
            for setting in kind.settings()
            if setting.name in typed
        }
    )


def _switch(setting: Setting) -> tuple[list[str], dict[str, Any]]:
    if setting.default is None:
        return [flag(setting.name)], {"action": argparse.BooleanOptionalAction}
    if setting.default:
        return [flag(f"no_{setting.name}")], {"action": "store_false", "dest": setting.name}
    return [flag(setting.name)], {"action": "store_true"}


def _valued(setting: Setting) -> tuple[list[str], dict[str, Any]]:
    keywords: dict[str, Any] = {
        "metavar": setting.symbol,
        "choices": setting.allowed or None,
        "type": _reading(setting.read) if setting.read else _TYPES.get(setting.kind),
    }
    if setting.is_operand:
        nargs = "+" if setting.many else None if setting.is_required else "?"
        return [setting.name], keywords | {"nargs": nargs}
    if setting.many or setting.kind is Kind.PAIRS:
        keywords |= _SEVERAL.get(setting.kind, {"nargs": "+"})
    return [flag(name) for name in (setting.name, setting.alias) if name], keywords


def _reading(read: Callable[[str], str]) -> Callable[[str], str]:
    """argparse would hide the message of a ValueError."""

    def convert(text: str) -> str:
        try:
            return read(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(error) from None

    return convert


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} must be NAME=VALUE, such as rFlag=1")
    return name.strip().removeprefix("opts."), value


_TYPES = {Kind.INTEGER: int, Kind.NATURAL: natural, Kind.NUMBER: float, Kind.PAIRS: _pair}
# What a flag with several values does when it is given again. For other kinds, the last one counts.
_SEVERAL = {
    Kind.NAME: {"nargs": "+", "action": "extend"},
    Kind.PAIRS: {"nargs": "+", "action": "extend"},
    Kind.OUTPUT: {"action": "append"},
}
