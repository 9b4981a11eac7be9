"""Where the .m files are, and the statement that puts folders on MATLAB's path."""

from pathlib import Path

PACKAGE = Path(__file__).absolute().parent.parent

# A wheel holds the folder inside the package; a source tree holds it beside the package.
_INSTALLED = PACKAGE / "matlab_compat"
MATLAB_COMPAT = _INSTALLED if _INSTALLED.is_dir() else PACKAGE.parent / "matlab_compat"


def quoted(text: str | Path) -> str:
    """A MATLAB char literal."""
    return "'{}'".format(str(text).replace("'", "''"))


def addpath(*folders: Path) -> str:
    return f"addpath({', '.join(map(quoted, folders))});"
