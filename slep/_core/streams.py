"""A host such as MATLAB may replace sys.stderr by an object with only `write`, or by None."""

import sys


def has_terminal() -> bool:
    try:
        return bool(sys.stderr.isatty())
    except (AttributeError, ValueError):  # ValueError if it is closed
        return False
