"""Import an optional dependency, or say how to install it."""

import os
import re
import shlex
import site
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}, which is not installed; in a terminal, run "
            f'{_python()} -m pip install "{_project()}[{extra}]"',
            name=error.name,
        ) from error


def is_installed(package: str) -> bool:
    """Whether the package can be imported. It is not imported, since that takes time."""
    try:
        return find_spec(package) is not None
    except ModuleNotFoundError:
        return False


def _python() -> str:
    """The Python in use, as a word for the shell."""
    program = sys.executable or ""
    windows = sys.platform == "win32"
    if not os.path.basename(program).lower().startswith("python"):  # a host that embeds Python
        in_venv = sys.prefix != sys.base_prefix
        on_windows = r"Scripts\python.exe" if in_venv else "python.exe"
        program = os.path.join(sys.prefix, on_windows if windows else "bin/python3")
    if not windows:
        return shlex.quote(program)
    # pythonw.exe would show nothing. PowerShell takes a program without quotes only.
    program = program.replace("pythonw.exe", "python.exe")
    return program if re.fullmatch(r"[\w\\:.-]+", program) else f'"{program}"'


def _project() -> str:
    """slep is not on PyPI, so pip may be given the name only where it finds slep installed."""
    folders = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    if any(any(Path(folder).glob("slep-*.dist-info")) for folder in folders):
        return "slep"
    source = str(Path(__file__).absolute().parents[2])
    return source if sys.platform == "win32" else re.sub(r'(["$`\\])', r"\\\1", source)
