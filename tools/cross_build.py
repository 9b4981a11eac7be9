"""One wheel of the project in the current folder, for any target.

setuptools makes the wheel from setup.py and pyproject.toml. Only the compiler is replaced, by zig's
Clang, which brings the C library's headers for every platform.
"""

import os
import runpy
import subprocess
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from targets import CACHE, Target


def compile_flags(target: Target, module: Extension, headers: Sequence[Path]) -> list[str]:
    own = [folder for folder in module.include_dirs if folder != numpy.get_include()]
    return [
        # What a native build takes from Python's own configuration.
        *["-DNDEBUG", "-fwrapv", "-DMS_WIN64" if target.is_windows else "-fPIC"],
        *[f"-I{folder}" for folder in [*headers, *own]],
        *[f"-D{name}={value}" for name, value in module.define_macros],
        *module.extra_compile_args,
    ]


def link_flags(target: Target, python: Path) -> list[str]:
    """How a module finds Python's functions, which on Linux needs no flag."""
    if target.is_windows:
        return [str(python / "libs" / "python3.lib")]
    return ["-undefined", "dynamic_lookup"] if target.is_macos else []


def zig(target: Target, *arguments: str | Path) -> None:
    # zig keeps its objects by their content, so it compiles only what has changed.
    caches = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], str(CACHE / "zig"))
    command = [sys.executable, "-m", "ziglang", "cc", *target.zig, *arguments]
    subprocess.run(command, env=os.environ | caches, check=True)


def build_wheel(target: Target, python: Path, numpy_headers: Path, folder: Path) -> None:
    """`python` is the folder of the target's Python."""
    headers = [next(python.glob("include/**/Python.h")).parent, numpy_headers]

    class BuildWithZig(build_ext):
        def get_ext_filename(self, fullname: str) -> str:
            return fullname.replace(".", "/") + (".pyd" if target.is_windows else ".abi3.so")

        def build_extension(self, module: Extension) -> None:
            compiled = Path(self.build_temp, f"{module.name}.o")
            linked = Path(self.get_ext_fullpath(module.name))
            built = compiled.with_suffix("") / linked.name  # beside it comes Windows's .lib
            for path in (built, linked):
                path.parent.mkdir(parents=True, exist_ok=True)
            flags = compile_flags(target, module, headers)
            # In two steps, or zig would build its C runtime again for each level of SIMD.
            zig(target, *flags, "-c", *module.sources, "-o", compiled)
            zig(target, "-shared", "-O2", "-s", compiled, *link_flags(target, python), "-o", built)
            built.replace(linked)

    script = runpy.run_path("setup.py")
    arguments = script["arguments"](target.tag, "gcc")
    arguments["options"] |= {
        "build": {"build_base": f"build/{target.tag}"},
        "bdist_wheel": {
            "plat_name": target.tag,
            "py_limited_api": "cp{}{}".format(*script["OLDEST_PYTHON"]),
            "dist_dir": str(folder),
        },
    }
    # bdist_wheel itself uses that command. pip's route to setuptools hides the warning too.
    warnings.filterwarnings("ignore", "setup.py install is deprecated")
    setup(
        **arguments,
        cmdclass={"build_ext": BuildWithZig},
        script_name="setup.py",
        script_args=["--quiet", "bdist_wheel"],
    )
