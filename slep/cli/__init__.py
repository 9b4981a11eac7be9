"""The ``slep`` command. It turns flags into a job of slep.jobs, and prints the result.

Start-up must be quick, so a command loads its job and declares its flags only once it is named.
"""

import argparse
import atexit
import gc
import io
import os
import sys
import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from slep import __version__
from slep._core.exiting import leave
from slep.cli import help as texts

if TYPE_CHECKING:
    from slep.jobs import Job


class _Command(NamedTuple):
    """A subcommand. It names a class of slep.jobs, or prints a text, or opens files."""

    help: str
    job: str | None = None
    text: Callable[[], str] | None = None
    opens: Callable[[list[str]], int] | None = None

    def job_class(self) -> "type[Job]":
        return getattr(import_module("slep.jobs"), str(self.job))


def _matlab_setup() -> str:
    from slep.bridge.folders import MATLAB_COMPAT, addpath, quoted
    from slep.bridge.releases import acceptance

    return (
        f"% {acceptance(sys.version_info[1])}\n"
        f"pyenv('Version', {quoted(sys.executable)});\n{addpath(MATLAB_COMPAT)}"
    )


def _octave_setup() -> str:
    from slep.bridge.folders import MATLAB_COMPAT, addpath
    from slep.bridge.octave import gateway_folder

    return addpath(gateway_folder(), MATLAB_COMPAT)


def _workbench(files: list[str]) -> int:
    from slep.cli.lines import command_line
    from slep.workbench import app

    return app.main(files, command_line, _complain)


COMMANDS = {
    "workbench": _Command(texts.WORKBENCH, opens=_workbench),
    "run": _Command(texts.RUN, "SolverJob"),
    "run-path": _Command(texts.RUN_PATH, "SolverPathJob"),
    "run-cv": _Command(texts.RUN_CV, "SolverValidationJob"),
    "run-stability": _Command(texts.RUN_STABILITY, "SolverStabilityJob"),
    "bolasso": _Command(texts.BOLASSO, "BolassoJob"),
    "fit": _Command(texts.FIT, "FitJob"),
    "path": _Command(texts.PATH, "PathJob"),
    "cv": _Command(texts.CV, "CrossValidationJob"),
    "predict": _Command(texts.PREDICT, "PredictJob"),
    "stability": _Command(texts.STABILITY, "StabilityJob"),
    "associate": _Command(texts.ASSOCIATE, "AssociationJob"),
    "info": _Command(texts.INFO, "InfoJob"),
    "verify": _Command(texts.VERIFY, "VerifyJob"),
    "simulate": _Command(texts.SIMULATE, "SimulationJob"),
    "demo": _Command(texts.DEMO, "DemoJob"),
    "matlab": _Command(texts.MATLAB, text=_matlab_setup),
    "octave": _Command(texts.OCTAVE, text=_octave_setup),
}


class _Parser(argparse.ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if (command := self.get_default("command")) and command.job:
            from slep.cli.commands import declare

            declare(self, command.job_class())
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        _complain(f"{message}; see {self.prog} --help")
        sys.exit(2)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="slep",
        description="Sparse learning: from a data file to chosen features, plots and a report.",
        epilog="slep COMMAND --help gives a command's options, with examples.",
    )
    parser.add_argument("--version", action="version", version=f"slep {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.help.partition("\n")[0],
            description=command.help,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            add_help=False,
        )
        subparser.add_argument("-h", "--help", action=_Help, nargs=0, help="show this help")
        if command.opens:
            subparser.add_argument("files", nargs="*", metavar="FILE", help="to open at the start")
        subparser.set_defaults(command=command)
    return parser


class _Help(argparse.Action):
    """After the name of a solver, the help is that solver's."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        *_: object,
        **__: object,
    ) -> None:
        if solver := getattr(namespace, "solver", None):
            from slep.toolbox.description import toolbox_function

            print(toolbox_function(solver).help)
        else:
            print(parser.format_help().rstrip())
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand and give the exit status. A fault in the input is reported in one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if argv is None:  # the process is ours
        _collect_rarely()
    words = list(sys.argv[1:] if argv is None else argv)
    status = 0
    try:
        status = _run(words)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; Python would try the flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, ModuleNotFoundError, MemoryError) as error:
        _complain(error)
        return 1
    except KeyboardInterrupt:
        if argv is None and threading.active_count() > 1:
            leave(130)
        return 130
    return status


def _collect_rarely() -> None:
    """Run the garbage collector less often: it slows the loading of libraries, and the exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _run(words: list[str]) -> int:
    typed = vars(_parser().parse_args(words or ["--help"]))
    command = typed.pop("command")
    if command.opens:
        return command.opens(typed["files"])
    if command.text:
        print(command.text())
        return 0
    from slep.cli.commands import execute

    return execute(command.job_class(), typed, words)


def _complain(error: Exception | str) -> None:
    from slep.cli.terminal import complain

    complain("error", error)
