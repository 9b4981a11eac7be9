"""The Pythons that can run a wheel on Linux for x86-64: natively, under Wine and under QEMU."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from targets import CACHE, LINUX, LINUX_ARM, WINDOWS, Target

ARM_LIBRARIES = Path("/usr/aarch64-linux-gnu")
# Each Debian package, and a program or file by which to know it.
PACKAGES = {
    "wine": "wine",
    "wine64": "/usr/lib/wine/wine64",
    "qemu-user": "qemu-aarch64",
    "libc6-arm64-cross": f"{ARM_LIBRARIES}/lib/libc.so.6",
    "libgcc-s1-arm64-cross": f"{ARM_LIBRARIES}/lib/libgcc_s.so.1",
    "libstdc++6-arm64-cross": f"{ARM_LIBRARIES}/lib/libstdc++.so.6",
}


@dataclass(frozen=True)
class Host:
    name: str
    target: Target
    python: str | None  # None for the newest
    launcher: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    pins: Sequence[str] = ()

    def run(self, environment: Path, *arguments: str | Path, folder: Path) -> None:
        """Run the environment's Python, out of reach of any other slep."""
        python = environment / ("python.exe" if self.target.is_windows else "bin/python")
        inherited = {name: text for name, text in os.environ.items() if "PYTHON" not in name}
        # Under Wine, Python cannot start unless its three streams are pipes or a terminal.
        done = subprocess.run(
            [str(word) for word in (*self.launcher, python, *arguments)],
            env={**inherited, "PYTHONNOUSERSITE": "1", **self.variables},
            cwd=folder,
            input=b"",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        print(done.stdout.decode(errors="replace"), end="", flush=True)
        done.check_returncode()


def hosts(oldest_python: str, oldest_packages: Sequence[str]) -> list[Host]:
    # Wine 8 lacks parts of Windows's C runtime, so Python's own copy comes first. It also lacks the
    # WMI calls that pip makes from Python 3.12.
    wine = {
        "WINEPREFIX": str(CACHE / "wine"),
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
        "WINEDEBUG": "-all",
    }
    return [
        Host("the oldest Python", LINUX, oldest_python, pins=oldest_packages),
        Host("the newest Python", LINUX, None),
        Host("Wine", WINDOWS, "3.11", ["wine"], wine),
        Host("QEMU", LINUX_ARM, "3.11", ["qemu-aarch64", "-L", str(ARM_LIBRARIES)]),
    ]


def missing_packages() -> list[str]:
    return [
        name for name, sign in PACKAGES.items() if not (shutil.which(sign) or Path(sign).exists())
    ]


def expected_level(target: Target, cpuinfo: str) -> str:
    """The level of SIMD by the kernel's account of the processor, which NumPy does not use."""
    flags = set(cpuinfo.split())
    if target == LINUX_ARM or not {"avx2", "fma"} <= flags:
        return "baseline"
    return "avx512" if {"avx512f", "avx512vl", "avx512dq", "avx512bw"} <= flags else "avx2"
