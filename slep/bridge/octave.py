"""Build the gateway that gives Octave ``py.slep.matlab_call``, into the user's cache."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from slep.bridge.folders import PACKAGE

SOURCE = Path(__file__).with_name("gateway.c")
GATEWAY = Path("+py", "+slep", "matlab_call.mex")


def gateway_folder() -> Path:
    """The folder for Octave's path. There is one for each Python, slep and Octave."""
    library = _python_library()
    header = _header(
        PYTHON_EXECUTABLE=sys.executable, PYTHON_LIBRARY=library, PACKAGE_PARENT=PACKAGE.parent
    )
    inputs = SOURCE.read_text() + header + _mkoctfile("-p", "OCTINCLUDEDIR")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = cache / "slep" / f"octave-{hashlib.sha256(inputs.encode()).hexdigest()[:16]}"
    if not (folder / GATEWAY).exists():
        _build(folder / GATEWAY, header, library)
    return folder


def _python_library() -> Path:
    folder, version = sysconfig.get_config_vars("LIBDIR", "LDVERSION")
    for suffix in ("so", "dylib"):
        if (library := Path(f"{folder}/libpython{version}.{suffix}")).exists():
            return library
    raise OSError(
        f"{sys.executable} has no shared library for Octave to load; install one (on Debian: "
        "apt install python3-dev) or use a Python built with --enable-shared"
    )


def _header(**paths: str | Path) -> str:
    """C definitions of the paths, in octal so that any byte is safe."""
    return "".join(
        '#define {} "{}"\n'.format(name, "".join(f"\\{byte:03o}" for byte in os.fsencode(path)))
        for name, path in paths.items()
    )


def _build(target: Path, header: str, library: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # mkoctfile pastes its arguments into a shell command, so paths go in quoted variables.
    flags = {
        "CPPFLAGS": shlex.join([f"-I{sysconfig.get_path('include')}"]),
        "LDFLAGS": shlex.join([f"-L{library.parent}", f"-Wl,-rpath,{library.parent}"]),
    }
    libraries = [f"-l{library.stem.removeprefix('lib')}", "-ldl", "-lpthread"]
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        shutil.copy(SOURCE, scratch)
        Path(scratch, "paths.h").write_text(header)
        _mkoctfile("--mex", SOURCE.name, *libraries, "-o", target.name, cwd=scratch, **flags)
        Path(scratch, target.name).replace(target)


def _mkoctfile(*arguments: str, cwd: str | None = None, **variables: str) -> str:
    if not shutil.which("mkoctfile"):
        raise OSError(
            "mkoctfile was not found; install Octave with its development files "
            "(on Debian: apt install octave octave-dev)"
        )
    command = ["mkoctfile", *arguments]
    run = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    if run.returncode:
        raise OSError(f"{shlex.join(command)} failed: {run.stderr.strip()}")
    return run.stdout
