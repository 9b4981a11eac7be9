"""End a process of slep's own while abandoned work still runs in its threads."""

import os
import sys
from typing import NoReturn


def leave(status: int) -> NoReturn:
    """Python's own exit would wait for such threads, or abort as it frees what they use."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
