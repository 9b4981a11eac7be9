"""docs/regression-tests.md runs from its own blocks, with matlab_compat standing in for SLEP."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_guide_leads_from_a_script_to_a_green_pytest(octave, tmp_path):
    page = (ROOT / "docs" / "regression-tests.md").read_text("utf-8")
    blocks = re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', page, re.M | re.S)
    recorder = str(ROOT / "matlab_recorder").replace("'", "''")
    for _, title, code in blocks:
        if title:
            (tmp_path / title).write_text(code.replace("/path/to/matlab_recorder", recorder))
    verify, pytest = (code for kind, _, code in blocks if kind == "sh")
    verified, transposed, *_ = (code for kind, _, code in blocks if kind == "text")

    def run(line):
        command = [sys.executable, "-m", *shlex.split(line)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout

    octave("record_study")
    assert run(verify) == (0, verified)
    status, printed = run(pytest)
    assert (status, "3 passed" in printed) == (0, True), printed

    port = tmp_path / "test_study.py"
    port.write_text(port.read_text().replace("]]).T", "]])"))
    status, printed = run(pytest)
    assert status == 1
    for line in transposed.splitlines():
        assert line.strip() in printed.replace(str(port), port.name)
