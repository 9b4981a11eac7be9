"""Check a release on Linux for x86-64: audit every wheel, and run those that can run here.

Needs ``pip install ".[release]"``, Wine and QEMU. The Pythons are kept in build/release.
"""

import argparse
import subprocess
import tempfile
from email import message_from_bytes
from email.message import Message
from pathlib import Path
from zipfile import ZipFile

from audits import audit
from downloads import python_environment
from hosts import Host, expected_level, hosts, missing_packages
from packaging.requirements import Requirement
from targets import LINUX, ROOT, TARGETS


def metadata(wheel: Path) -> Message:
    with ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        return message_from_bytes(archive.read(name))


def oldest_packages(wheel: Path) -> list[str]:
    """The oldest NumPy and SciPy that the wheel claims to work with."""
    needs = map(Requirement, metadata(wheel).get_all("Requires-Dist", []))
    needed = [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return [f"{need.name}=={bound.version}.*" for need in needed for bound in need.specifier]


def check_archive(folder: Path, wheels: list[Path]) -> None:
    """The archive for MATLAB must hold the very wheels that are checked."""
    path = folder / f"slep-{metadata(wheels[0])['Version']}-matlab.zip"
    with ZipFile(path) as archive:
        for wheel in wheels:
            if archive.read(f"slep-matlab/wheels/{wheel.name}") != wheel.read_bytes():
                raise SystemExit(f"{path} holds another {wheel.name}")


def run_wheel(host: Host, wheel: Path) -> None:
    environment = python_environment(host.target, host.python)
    pip = ["-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"]
    pip += ["--no-warn-script-location", "--root-user-action=ignore", wheel.name]
    level = expected_level(host.target, Path("/proc/cpuinfo").read_text())
    # The first replaces an earlier build of the same version, and the second adds what it needs.
    host.run(environment, *pip, "--force-reinstall", "--no-deps", folder=wheel.parent)
    host.run(environment, *pip, *host.pins, folder=wheel.parent)
    with tempfile.TemporaryDirectory() as empty:
        script = ROOT / "tools" / "check_installed.py"
        host.run(environment, script, "--expect", level, folder=Path(empty))


def check_release(folder: Path) -> None:
    wheels = {target: target.wheel_in(folder) for target in TARGETS.values()}
    if missing := missing_packages():
        raise SystemExit(f"Some packages are missing: sudo apt install {' '.join(missing)}")
    check_archive(folder, list(wheels.values()))
    for target, wheel in wheels.items():
        print(f"== Auditing {wheel.name}", flush=True)
        audit(target, wheel)
    oldest_python = metadata(wheels[LINUX])["Requires-Python"].removeprefix(">=")
    for host in hosts(oldest_python, oldest_packages(wheels[LINUX])):
        print(f"== Running {wheels[host.target].name} on {host.name}", flush=True)
        run_wheel(host, wheels[host.target])
    print("Every check passed. The wheels for macOS were audited, but not run.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what tools/release.py wrote")
    try:
        check_release(parser.parse_args().folder.resolve())
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        raise SystemExit(error) from None


if __name__ == "__main__":
    main()
