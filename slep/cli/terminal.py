"""Text for a person at a terminal."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from slep._core.display import counted, printable
from slep._core.streams import has_terminal
from slep.jobs import Progress
from slep.jobs.result import Columns, Facts
from slep.jobs.wording import explained, is_numeric, shown


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def complain(kind: str, message: Exception | str) -> None:
    start = "\r" if has_terminal() else ""  # over the clock
    print(f"{start}slep: {kind}: {explained(message, flag)}", file=sys.stderr)


def warn(message: str) -> None:
    complain("warning", message)


def print_facts(facts: Facts) -> None:
    width = max(map(len, facts), default=0)
    for name, value in facts.items():
        print(f"  {name:{width}}  {shown(value, flag)}")


def print_table(columns: Columns, most: int, most_columns: int = 8, advice: str = "") -> None:
    """The first rows, with numbers aligned right. The `advice` follows the count of the rest."""
    blocks: list[list[str]] = []
    for name, column in list(columns.items())[:most_columns]:
        cells = [_cut(shown(cell, flag)) for cell in [name, *column[:most]]]
        align = str.rjust if blocks and is_numeric(column[:20]) else str.ljust
        width = max(map(len, cells))
        blocks.append([align(cell, width) for cell in cells])
    print()
    for row in zip(*blocks, strict=True):
        print("  " + "  ".join(row).rstrip())
    rest = {"row": len(next(iter(columns.values()))) - most, "column": len(columns) - most_columns}
    if more := [counted(number, f"more {noun}") for noun, number in rest.items() if number > 0]:
        print(f"  and {' and '.join(more)}{advice}")


def _cut(text: str, most: int = 120) -> str:
    """Shorten a text in its middle, since long names often differ only at the end."""
    return text if len(text) <= most else f"{text[: most - 33]}...{text[-30:]}"


class ProgressDisplay(ExitStack):
    """On a terminal, a long step gets a bar if its length is known, and otherwise a clock."""

    _step: tuple[str, int | None] | None = None
    _bar: Callable[[int], None] | None = None

    def show(self, progress: Progress) -> None:
        if not has_terminal():
            return
        task, done, total = progress
        if (task, total) != self._step or done == 0:
            self.close()
            self._step, self._bar = (task, total), None
            if total is None:
                self.enter_context(_clock(task))
            else:
                from slep.solve.progress import reporting

                self._bar = self.enter_context(reporting(total, None, f"slep.{task}"))
        if self._bar and done:
            self._bar(done)


@contextmanager
def _clock(task: str) -> Iterator[None]:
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
