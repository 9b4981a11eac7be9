"""Build the gateway that gives Octave ``py.slep.matlab_call`` and the shortcuts, in a cache."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

from slep.bridge import shortcuts
from slep.bridge.folders import MATLAB_COMPAT, PACKAGE

SOURCES = [Path(__file__).with_name(name) for name in ("gateway.c", "values.h")]
GATEWAY = Path("+py", "+slep", "matlab_call.mex")

# The private folder beside it holds the .m files that the shortcuts hide on the path.
M_FILE_CALLER = """\
function varargout = slep_m_file(name, varargin)
[varargout{1:nargout}] = feval(name, varargin{:});
end
"""


def gateway_folder() -> Path:
    """The folder for Octave's path, ahead of matlab_compat. Any change gives a new one."""
    library = _python_library()
    header = _header(
        PYTHON_EXECUTABLE=sys.executable, PYTHON_LIBRARY=library, PACKAGE_PARENT=PACKAGE.parent
    )
    m_files = [MATLAB_COMPAT / f"{name}.m" for name in shortcuts.NAMES]
    m_files += sorted(MATLAB_COMPAT.glob("private/*.m"))
    digest = hashlib.sha256((header + np.__version__ + _mkoctfile("-p", "OCTINCLUDEDIR")).encode())
    for path in [Path(__file__), *SOURCES, *m_files]:
        digest.update(path.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "slep"
    folder = cache / f"octave-{digest.hexdigest()[:16]}"
    if not (folder / GATEWAY).exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = Path(scratch, "draft")
            _add_shortcuts(draft, m_files)
            _compile(Path(scratch), header, library).replace(draft / GATEWAY)
            _publish(draft, folder)
    return folder


def _add_shortcuts(folder: Path, m_files: list[Path]) -> None:
    (folder / GATEWAY).parent.mkdir(parents=True)
    (folder / "private").mkdir()
    (folder / "slep_m_file.m").write_text(M_FILE_CALLER)
    for path in m_files:
        shutil.copy(path, folder / "private")
    for name in shortcuts.NAMES:
        (folder / f"{name}.mex").symlink_to(GATEWAY)
        (folder / f"{name}.m").symlink_to(f"private/{name}.m")  # Octave reads the help there


def _publish(draft: Path, folder: Path) -> None:
    try:
        draft.rename(folder)
    except OSError:
        if not (folder / GATEWAY).exists():  # or else another process was first
            raise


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


def _compile(scratch: Path, header: str, library: Path) -> Path:
    # mkoctfile pastes its arguments into a shell command, so paths go in quoted variables.
    flags = {
        "CPPFLAGS": shlex.join([f"-I{sysconfig.get_path('include')}", f"-I{np.get_include()}"]),
        "LDFLAGS": shlex.join([f"-L{library.parent}", f"-Wl,-rpath,{library.parent}"]),
    }
    libraries = [f"-l{library.stem.removeprefix('lib')}", "-ldl", "-lpthread"]
    for path in SOURCES:
        shutil.copy(path, scratch)
    (scratch / "paths.h").write_text(header)
    _mkoctfile("--mex", SOURCES[0].name, *libraries, "-o", GATEWAY.name, cwd=scratch, **flags)
    return scratch / GATEWAY.name


def _mkoctfile(*arguments: str, cwd: Path | None = None, **variables: str) -> str:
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
