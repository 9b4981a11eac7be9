"""Run the job of a command, and print its result."""

import warnings
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from slep import jobs
from slep._core.display import printable
from slep.cli import flags, terminal
from slep.jobs import DemoJob, InfoJob, Job, Kind, Result, Section, Setting, VerifyJob

_TOP = Setting(
    Section.OUTPUTS,
    Kind.NATURAL,
    "N",
    "lines of the table to print (default: {default})",
    name="top",
    default=20,
)


def declare(parser: ArgumentParser, kind: type[Job]) -> None:
    settings = kind.settings()
    if any(setting.section is Section.OUTPUTS for setting in settings):
        settings.append(_TOP)
    flags.add_settings(parser, settings)
    parser.epilog = (
        "\n\n".join(_choices(setting) for setting in settings if setting.about()) or None
    )
    # argparse would list every flag, and the operands last.
    if operands := [f"{s.symbol}{'...' if s.many else ''}" for s in settings if s.is_operand]:
        parser.usage = f"{parser.prog} {' '.join(operands)} [options]"


def _choices(setting: Setting) -> str:
    width = max(map(len, setting.about()))
    lines = (f"\n  {name:{width}}  {text}" for name, text in setting.about().items())
    return f"{terminal.flag(setting.name)}:{''.join(lines)}"


def execute(kind: type[Job], typed: dict[str, Any], words: list[str]) -> int:
    """The exit status. `typed` has the flags that were given, and a report quotes the `words`."""
    job = flags.job_from(kind, typed)
    front_end = jobs.FrontEnd(terminal.flag, show_warning=terminal.warn)
    if "report" in typed:
        import shlex

        front_end.command = shlex.join(["slep", *words])
    with warnings.catch_warnings(), terminal.ProgressDisplay() as display:
        # A job hands over its own warnings. These are the ones of other libraries.
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *_: front_end.warn(str(message))
        result = jobs.run(job, display.show, front_end=front_end)
    if isinstance(job, VerifyJob):
        from slep.testing.reports import report

        with suppress(BrokenPipeError):  # the status must tell of a difference under `| head` too
            print(report(result.value, job.top))
        return 0 if all(verdict.passed for verdict in result.value) else 1
    if isinstance(job, DemoJob):
        _print_demo(result)
    elif isinstance(job, InfoJob):
        print(printable(result.title))
        terminal.print_table(result.chosen, job.top)
    else:
        _print_summary(result, typed.get(_TOP.name, _TOP.default))
    return 0


def _print_summary(result: Result, top: int) -> None:
    print(printable(result.title))
    terminal.print_facts(result.facts)
    if top and any(map(len, result.chosen.values())):
        advice = "" if result.files else "; --out saves them all"
        terminal.print_table(result.chosen, top, advice=advice)
    if result.files:
        print("\nWrote", printable(", ".join(result.files)))


def _print_demo(result: Result) -> None:
    print(f"{result.title}.\n{result.facts['model']}:")
    for name, coefficient in zip(*result.chosen.values(), strict=True):
        print(f"  {name:24}{coefficient:7.3f}")
    print(result.facts["time"])
