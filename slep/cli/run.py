"""Run one of SLEP's solvers, and save its outputs under SLEP's names.

A .mat file may hold the solver's arguments itself, such as A, y, z and opts; flags override them.
A VALUE is a number, a word, or a matrix as in MATLAB, such as "0:10:50" or "[1 4; 3 6; 1 1]".

examples:
  slep run LeastR data.csv --response y --z 0.1 --opt rFlag=1 --out result.mat
  slep run glLogisticR data.mat --z 0.2 --opt rFlag=1 ind=0:10:50 --report report.html
  slep run LeastR --help

solvers:
"""

import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from slep._core.names import ROLES, Role
from slep.cli import flags

SOLVERS = [name for name, role in ROLES.items() if role is Role.SOLVER]
__doc__ = (__doc__ or "") + textwrap.indent(textwrap.fill(" ".join(SOLVERS), 96), "  ")

OPERANDS = "SOLVER DATA"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("solver", metavar="SOLVER", type=_solver, help="one of those above")
    flags.add_data(parser, nargs="?")
    add = parser.add_argument_group("solver").add_argument
    add("--z", "--lambda", nargs="+", metavar="VALUE", help="the weight or weights of the penalty")
    add(
        "--opt",
        nargs="+",
        action="extend",
        default=[],
        type=_pair,
        metavar="NAME=VALUE",
        help="fields of opts",
    )
    add("--opts", metavar="FILE", help="a .mat file with a struct opts")
    flags.add_outputs(parser)
    flags.add_layout(parser)


def _solver(text: str) -> Any:
    from difflib import get_close_matches

    spelling = {name.lower(): name for name in SOLVERS}
    if text.lower() not in spelling:
        near = [spelling[name] for name in get_close_matches(text.lower(), spelling)]
        raise ArgumentTypeError(f"{text!r} is no solver; try {', '.join(near or ['LeastR'])}")
    from slep.bridge.functions import described

    return described(spelling[text.lower()])


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} must be NAME=VALUE, such as rFlag=1")
    return name.strip().removeprefix("opts."), value


def run(arguments: Namespace) -> None:
    from slep.cli.call import Call
    from slep.cli.call_result import result_of
    from slep.cli.results import Outputs

    outputs = Outputs(arguments, [arguments.data, arguments.response_file, arguments.opts])
    call = Call(arguments)
    outputs.keep(value for value in call.opts.values() if isinstance(value, str))
    outputs.deliver(result_of(call, call.run()))
