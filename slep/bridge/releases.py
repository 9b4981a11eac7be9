"""Which releases of MATLAB accept which Python, from MathWorks' table of compatible versions.

tools/matlab_archive.py copies the table for slep_setup.m.
"""

OLDEST_PYTHON = 10

# The newest Python 3.x of each release. Every one of them accepts OLDEST_PYTHON too.
NEWEST_PYTHON = {
    "R2022b": 10,
    "R2023a": 10,
    "R2023b": 11,
    "R2024a": 11,
    "R2024b": 12,
    "R2025a": 12,
    "R2025b": 12,
    "R2026a": 13,
}


def acceptance(minor: int) -> str:
    """A sentence on the releases that accept Python 3.`minor`."""
    accepting = [release for release, newest in NEWEST_PYTHON.items() if minor <= newest]
    last = max(NEWEST_PYTHON)
    if not accepting:
        return (
            f"No release of MATLAB up to {last} accepts Python 3.{minor}. Install slep into "
            f"Python 3.{OLDEST_PYTHON}, which all from {min(NEWEST_PYTHON)} accept."
        )
    span = last if accepting == [last] else f"{accepting[0]} to {last}"
    return f"Python 3.{minor} is accepted by MATLAB {span}, and perhaps by later releases."
