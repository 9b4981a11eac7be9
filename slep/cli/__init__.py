"""The ``slep`` command.

A subcommand is a module of this package. Its docstring is its help, ``add_arguments(parser)``
(if it has any) declares its arguments, and ``run(arguments)`` imports what it needs and works.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from slep import __version__

SUBCOMMANDS = ("demo", "matlab", "octave")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="slep", description="Sparse learning.")
    parser.add_argument("--version", action="version", version=f"slep {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in SUBCOMMANDS:
        module = import_module(f"slep.cli.{name}")
        description = module.__doc__ or ""
        subparser = subparsers.add_parser(
            name, help=description.partition("\n")[0], description=description
        )
        subparser.set_defaults(run=module.run)
        if hasattr(module, "add_arguments"):
            module.add_arguments(subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand and give the exit status. A fault in the input is reported in one line."""
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print("slep: error:", *str(error).split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
