"""From jobs to the Python that runs them."""

import re
from collections.abc import Sequence

from slep.jobs.settings import Job


def python_script(steps: Sequence[Job]) -> str:
    """The last job gives `result`. The inputs of all must be paths."""
    calls = [f"jobs.run(jobs.{job!r})" for job in steps]
    has_constants = any(re.search(r"\b(inf|nan)\b", call) for call in calls)
    imports = ["from math import inf, nan", ""] if has_constants else []
    calls[-1] = f"result = {calls[-1]}"
    return "\n".join([*imports, "from slep import jobs", "", *calls])
