"""Text for a person at a terminal."""

import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any


def printable(text: Any) -> str:
    """One line, without the control codes that a name in a file could send to the terminal."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(str(text).split()))


def with_flags(problem: Warning | Exception | str) -> str:
    """The message of an error or a warning, with flags for the parameters that it carries."""
    from slep.files.messages import Advice  # not at the top, as help loads no NumPy

    message = problem.args[0] if isinstance(problem, Exception) and problem.args else problem
    if isinstance(message, Advice):
        return message.worded(lambda name: "--" + name.replace("_", "-"))
    return str(problem)


def complain(kind: str, message: Any) -> None:
    start = "\r" if sys.stderr.isatty() else ""  # over the clock of `working`
    print(f"{start}slep: {kind}: {printable(message)}", file=sys.stderr)


def shown(value: Any) -> str:
    return f"{value:.5g}" if isinstance(value, float) else printable(value)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_numeric(column: Any) -> bool:
    return any(not isinstance(cell, str) for cell in column[:20])


def print_facts(facts: Mapping[str, Any]) -> None:
    width = max(map(len, facts), default=0)
    for name, value in facts.items():
        print(f"  {name:{width}}  {shown(value)}")


def print_table(columns: Mapping[str, Any], most: int, most_columns: int = 8) -> None:
    """The first rows, with numbers set to the right."""
    blocks: list[list[str]] = []
    for name, column in list(columns.items())[:most_columns]:
        cells = [_cut(shown(cell)) for cell in [name, *column[:most]]]
        align = str.rjust if blocks and is_numeric(column) else str.ljust
        width = max(map(len, cells))
        blocks.append([align(cell, width) for cell in cells])
    print()
    for row in zip(*blocks, strict=True):
        print("  " + "  ".join(row).rstrip())
    rest = {"row": len(next(iter(columns.values()))) - most, "column": len(columns) - most_columns}
    if more := [count(number, f"more {noun}") for noun, number in rest.items() if number > 0]:
        print(f"  and {' and '.join(more)}")


def _cut(text: str, most: int = 120) -> str:
    """Without its middle, since long names often differ only at the end."""
    return text if len(text) <= most else f"{text[: most - 33]}...{text[-30:]}"


@contextmanager
def working(task: str) -> Iterator[None]:
    """Show the seconds that a long step has taken, for work that cannot tell how far it is."""
    if not sys.stderr.isatty():
        yield
        return
    finished, start = threading.Event(), time.monotonic()

    def tick() -> None:
        line = ""
        while not finished.wait(1):
            line = f"{printable(task)}: {time.monotonic() - start:.0f} s"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

    clock = threading.Thread(target=tick)
    clock.start()
    try:
        yield
    finally:
        finished.set()
        clock.join()
