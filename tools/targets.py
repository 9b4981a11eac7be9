"""The platforms that a release has a wheel for."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / "build" / "release"


@dataclass(frozen=True)
class Target:
    tag: str  # the wheel's platform tag
    conda: str  # conda-forge's name for the platform
    numpy_tag: str  # a platform tag that NumPy has wheels for
    zig: tuple[str, ...]  # the oldest system and processor that the wheel serves

    @property
    def is_windows(self) -> bool:
        return self.tag.startswith("win")

    @property
    def is_macos(self) -> bool:
        return self.tag.startswith("macosx")

    def wheel_in(self, folder: Path) -> Path:
        pattern = f"slep-*-abi3-{self.tag}.whl"
        found = list(folder.glob(pattern))
        if len(found) != 1:
            raise SystemExit(f"{folder} must hold one {pattern}, but it holds {len(found)}")
        return found[0]


LINUX = Target(
    "manylinux_2_17_x86_64",
    "linux-64",
    "manylinux_2_28_x86_64",
    ("--target=x86_64-linux-gnu.2.17", "-mcpu=x86_64"),
)
LINUX_ARM = Target(
    "manylinux_2_17_aarch64",
    "linux-aarch64",
    "manylinux_2_28_aarch64",
    ("--target=aarch64-linux-gnu.2.17", "-mcpu=generic"),
)
WINDOWS = Target(
    "win_amd64", "win-64", "win_amd64", ("--target=x86_64-windows-gnu", "-mcpu=x86_64")
)
MACOS = Target(
    "macosx_11_0_x86_64",
    "osx-64",
    "macosx_14_0_x86_64",
    ("--target=x86_64-macos.11.0", "-mcpu=x86_64"),
)
MACOS_ARM = Target(
    "macosx_11_0_arm64",
    "osx-arm64",
    "macosx_14_0_arm64",
    ("--target=aarch64-macos.11.0", "-mcpu=apple_m1"),
)
TARGETS = {target.tag: target for target in (LINUX, LINUX_ARM, WINDOWS, MACOS, MACOS_ARM)}
