"""What can be proved about a wheel without running it. For macOS, that is the only check."""

import hashlib
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import lief
from targets import MACOS_ARM, Target

lief.logging.disable()  # it remarks on every empty table


def audit(target: Target, wheel: Path) -> None:
    subprocess.run([sys.executable, "-m", "abi3audit", "--strict", wheel], check=True)
    if target.is_windows or target.is_macos:
        faults = list(module_faults(target, wheel))
    else:
        # It names the oldest system that the wheel suits.
        command = [sys.executable, "-m", "auditwheel", "show", str(wheel)]
        report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        verdict = f'consistent with the following platform tag: "{target.tag}"'
        faults = [] if verdict in " ".join(report.split()) else [report]
    if faults:
        raise SystemExit("\n".join([f"{wheel.name} is faulty:", *faults]))


def module_faults(target: Target, wheel: Path) -> Iterator[str]:
    with ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.endswith((".so", ".pyd"))]
        if not names:
            yield "it has no compiled module"
        for name in names:
            entry = "PyInit_" + PurePosixPath(name).name.partition(".")[0]
            check = windows_faults if target.is_windows else macos_faults
            yield from (f"{name} {fault}" for fault in check(target, archive.read(name), entry))


def windows_faults(target: Target, code: bytes, entry: str) -> Iterator[str]:
    """Wine would forgive a library that only one version of Python brings."""
    module = lief.PE.parse(code)
    if entry not in [function.name for function in module.exported_functions]:
        yield f"does not export {entry}"
    for library in module.libraries:
        if not library.lower().startswith(("python3.dll", "kernel32.dll", "api-ms-win-crt-")):
            yield f"needs {library}"


def macos_faults(target: Target, code: bytes, entry: str) -> Iterator[str]:
    module = lief.MachO.parse(code).at(0)
    _, major, minor, processor = target.tag.split("_", 3)
    if module.header.cpu_type.name.lower() != processor:
        yield f"is for {module.header.cpu_type.name}"
    if list(module.build_version.minos[:2]) > [int(major), int(minor)]:
        yield f"needs macOS {module.build_version.minos}"
    for library in module.libraries:
        is_own_name = library.command == lief.MachO.LoadCommand.TYPE.ID_DYLIB
        if not is_own_name and library.name != "/usr/lib/libSystem.B.dylib":
            yield f"needs {library.name}"
    if f"_{entry}" not in [symbol.name for symbol in module.exported_symbols]:
        yield f"does not export {entry}"
    # The linker leaves any unknown name to be found at import, and only Python's will be.
    for binding in module.bindings:
        if not binding.has_library and not binding.symbol.name.startswith(("_Py", "__Py")):
            yield f"needs {binding.symbol.name}, which no library gives"
    if target == MACOS_ARM and not (
        module.has_code_signature and is_signed(code, module.code_signature.data_offset)
    ):
        yield "has no valid signature, so macOS would kill the process"


def is_signed(code: bytes, start: int) -> bool:
    """Whether the signature at `start` holds the SHA-256 of every page before it."""
    magic, _, _, _, offset = struct.unpack_from(">5I", code, start)
    directory = code[start + offset :]
    hashes, _, _, _, limit, _, _, _, page_bits = struct.unpack_from(">5I4B", directory, 16)
    page, signed = 1 << page_bits, code[:start]
    digests = b"".join(hashlib.sha256(signed[i : i + page]).digest() for i in range(0, start, page))
    return magic == 0xFADE0CC0 and limit == start and directory[hashes:].startswith(digests)
