"""The ``slep`` command.

A subcommand is a module of this package. Its docstring is its help, ``add_arguments(parser)``
(if it has any) declares its arguments, ``OPERANDS`` names those that come first, and
``run(arguments)`` imports what it needs and works.
"""

import argparse
import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from slep import __version__
from slep.cli.terminal import complain, with_flags

SUBCOMMANDS = ("run", "path", "cv", "stability", "associate", "info", "demo", "matlab", "octave")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain("error", f"{message}; see {self.prog} --help")
        sys.exit(2)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="slep",
        description="Sparse learning: from a data file to chosen features, plots and a report.",
        epilog="slep COMMAND --help gives a command's options, with examples.",
    )
    parser.add_argument("--version", action="version", version=f"slep {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in SUBCOMMANDS:
        module = import_module(f"slep.cli.{name}")
        description = module.__doc__ or ""
        subparser = subparsers.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            add_help=False,
        )
        subparser.add_argument("-h", "--help", action=_Help, nargs=0, help="show this help")
        subparser.set_defaults(run=module.run)
        if hasattr(module, "add_arguments"):
            module.add_arguments(subparser)
        if hasattr(module, "OPERANDS"):  # argparse would list every flag, and them last
            subparser.usage = f"slep {name} {module.OPERANDS} [options]"
    return parser


class _Help(argparse.Action):
    """After the name of a solver, the help is that solver's."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: Any,
        values: Any,
        option_string: Any = None,
    ) -> None:
        solver = getattr(namespace, "solver", None)
        print(solver.help if solver else parser.format_help().rstrip())
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand and give the exit status. A fault in the input is reported in one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if argv is None:  # the process is ours
        _collect_rarely()
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        _run(_parser().parse_args(words or ["--help"]), words)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; Python would try the flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, ModuleNotFoundError, MemoryError) as error:
        complain("error", _explained(error))
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _collect_rarely() -> None:
    """The search for cycles, as libraries load and at exit, took a quarter of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _run(arguments: argparse.Namespace, words: list[str]) -> None:
    """A report quotes the command and its warnings, so both go with the arguments."""
    arguments.words, arguments.warnings = words, []

    def show(message: Warning | str, *_: Any) -> None:
        if (text := with_flags(message)) not in arguments.warnings:
            arguments.warnings.append(text)
            complain("warning", text)

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        arguments.run(arguments)


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"out of memory. {error}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return with_flags(error)
