"""The steps of slep_setup that run in Python. ask_python.m calls one, and reads its reply.

The reply is one line of JSON in ASCII, since MATLAB and Python may disagree on the encoding.
`examine` also runs on Pythons that are too old for slep.
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

WINDOWS = os.name == "nt"
VERSION = "{}.{}".format(*sys.version_info)
# What SLEP's selection routines and its reading of LIBSVM files need.
EXTRAS = "selection,libsvm"
# In the environment, once it is complete: the SHA-256 of its wheel.
STAMP = "slep-wheel.sha256"


class SetupError(Exception):
    """Its message says what to do."""


def examine(host: str, processor: str, oldest: str, newest: str) -> dict[str, str]:
    """Whether the host can load this Python. If so, its program outside any environment."""
    if not float(oldest) <= sys.version_info[1] <= float(newest):
        wanted = f"3.{oldest} or later" if newest == "Inf" else f"3.{oldest} to 3.{newest}"
        wanted = f"3.{oldest}" if oldest == newest else wanted
        raise SetupError(f"it is Python {VERSION}, and {host} needs {wanted}.")
    if sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise SetupError("it is not the standard build of CPython.")
    if _processor() != processor:
        raise SetupError(f"it is built for {_processor()}, and {host} for {processor}.")
    if "windowsapps" in sys.base_prefix.lower():
        raise SetupError("it is from the Microsoft Store, and MATLAB cannot load that build.")
    if not (WINDOWS or _has_shared_library()):
        raise SetupError(_lacking("shared library", f"libpython{VERSION}"))
    if host == "Octave" and not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise SetupError(_lacking("header files", f"python{VERSION}-dev"))
    if not (find_spec("venv") and find_spec("ensurepip")):
        raise SetupError(_lacking("complete venv module", f"python{VERSION}-venv"))
    base = Path(sys.base_prefix, "python.exe" if WINDOWS else f"bin/python{VERSION}")
    return {"python": str(base) if base.exists() else sys.executable}


def _processor() -> str:
    if sys.maxsize < 2**32:
        return "32 bits"
    # On Windows, platform.machine() names the computer's even if Python is emulated.
    name = sysconfig.get_platform().partition("-")[2] if WINDOWS else platform.machine()
    return {"amd64": "x86_64", "arm64": "aarch64"}.get(name, name)


def _has_shared_library() -> bool:
    folder = Path(sysconfig.get_config_var("LIBDIR") or "")
    suffixes = (".so", ".so.1.0", ".dylib")
    return any((folder / f"libpython{VERSION}{suffix}").exists() for suffix in suffixes)


def _lacking(part: str, package: str) -> str:
    return f"it has no {part} (on Debian or Ubuntu: sudo apt install {package})."


def install(environment: str, wheel: str) -> dict[str, str]:
    """Make the environment. slep is named by its file, so that it never comes from an index."""
    _run(sys.executable, ["venv", environment], "Check that the disk has room.")
    python = Path(environment, "Scripts/python.exe" if WINDOWS else "bin/python")
    flags = ["--quiet", "--no-input", "--no-user", "--no-cache-dir", "--disable-pip-version-check"]
    requirement = f"slep[{EXTRAS}] @ {Path(wheel).absolute().as_uri()}"
    _run(
        str(python),
        ["pip", "install", *flags, "--only-binary=:all:", requirement],
        "If pip could not reach PyPI, check your connection and run slep_setup again. Behind a "
        "proxy, first run setenv('HTTPS_PROXY', 'http://host:port'). With no network, put the "
        "wheels that it needs in a folder, and first run setenv('PIP_FIND_LINKS', folder) and "
        "setenv('PIP_NO_INDEX', '1').",
    )
    Path(environment, STAMP).write_text(_checksum(wheel))
    return {}


def verify(host: str, wheel: str) -> dict[str, str]:
    """Check that this environment has that wheel and can fit. Give the addpath statement."""
    if Path(sys.prefix, STAMP).read_text() != _checksum(wheel):
        raise SetupError("Another wheel is installed.")
    import slep
    from slep.bridge.folders import MATLAB_COMPAT, addpath

    slep.kFoldCV(2, [[1.0], [2.0], [3.0], [5.0]], [1.0, 2.0, 3.0, 4.0], [0.1], [], {}, "LeastR")
    if host != "Octave":
        return {"statement": _in_ascii(addpath(MATLAB_COMPAT))}
    # The gateway is built inside the environment, so that it lasts exactly as long.
    os.environ["XDG_CACHE_HOME"] = str(Path(sys.prefix, "gateway"))
    statement = _run(sys.executable, ["slep", "octave"], "Then run slep_setup again.")
    return {"statement": statement.strip()}


def _in_ascii(statement: str) -> str:
    """An addpath of one folder, for a startup.m whose encoding is unknown."""
    if statement.isascii():
        return statement
    escaped = re.sub(
        r"[^\x00-\x7f]+",
        lambda run: f"', native2unicode(uint8({list(run[0].encode())}), 'UTF-8'), '",
        statement[len("addpath(") : -len(");")],
    )
    return f"addpath([{escaped}]);"


def _checksum(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def _run(python: str, words: list[str], advice: str) -> str:
    """The output of `python -m words`."""
    command = [python, "-I", "-X", "utf8", "-m", *words]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).strip().splitlines()[-12:])
        raise SetupError(f"{words[0]} failed:\n{said}\n{advice}")
    return done.stdout


def main(step: str, *arguments: str) -> None:
    steps = {"examine": examine, "install": install, "verify": verify}
    try:
        reply = {"problem": "", **steps[step](*arguments)}
    except SetupError as error:
        reply = {"problem": str(error)}
    except Exception as error:
        advice = "slep_setup('Python', 'fetch') tries another Python."
        reply = {"problem": f"{type(error).__name__}: {error}\n{advice}"}
    print("slep-reply", json.dumps(reply))


if __name__ == "__main__":
    main(*sys.argv[1:])
