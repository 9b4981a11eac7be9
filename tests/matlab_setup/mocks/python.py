"""Stands for a Python of the version in its name. It examines itself for real, and installs fast.

The calling script passes its own path first.
"""

import os
import platform
import re
import shutil
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

program, _, script, step, *arguments = sys.argv[1:]
sys.dont_write_bytecode = True
steps = type(sys)("environment")
SourceFileLoader("environment", script).exec_module(steps)

MEXC = """function mexC()
global python_is_loaded
python_is_loaded = true;
if ~isempty(getenv('MOCK_SHADOWED'))
    warning('slep:shadowed', 'Remove the old SLEP folders');
end
end
"""
REPLAY = """function failures = slep_replay(~)
failures = getenv('MOCK_BROKEN');
end
"""
SELFTEST = """function slep_selftest(~)
assert(isempty([getenv('MOCK_BROKEN'), getenv('MOCK_SHADOWED')]), '3 cases failed');
disp('The self-test passed.');
end
"""


def run(python, words, advice):
    if words[0] == "venv":
        for place in (Path(words[1], "bin/python"), Path(words[1], "Scripts/python.exe")):
            place.parent.mkdir()
            shutil.copy(program, place)
        (compat := Path(words[1], "matlab_compat")).mkdir()
        (compat / "mexC.m").write_text(MEXC)
        (compat / "slep_replay.m").write_text(REPLAY)
        (compat / "slep_selftest.m").write_text(SELFTEST)
        return
    libraries = os.environ.get("LD_LIBRARY_PATH")
    with Path.home().joinpath("pip.txt").open("a") as log:
        print(Path(program).name, libraries, *words, file=log)
    if "MOCK_OFFLINE" in os.environ:
        raise steps.SetupError(f"pip failed:\n{advice}")


sys.prefix = str(Path(program).parent.parent)
if step == "examine":
    version = re.findall(r"python-?3\.(\d+)", program)[-1]
    steps.VERSION, steps.sys = f"3.{version}", type(sys)("sys")
    vars(steps.sys).update(vars(sys), version_info=(3, int(version)), executable=program)
    steps.sys.base_prefix = "nowhere"
    steps._has_shared_library = lambda: True
    steps.find_spec = lambda name: "MOCK_NO_VENV" not in os.environ
    platform.machine = lambda: os.environ.get("MOCK_MACHINE", "x86_64")
steps._run = run
sys.modules["slep"] = sys.modules["slep.bridge.folders"] = slep = type(sys)("slep")
slep.kFoldCV = lambda *_: None
slep.MATLAB_COMPAT = Path(sys.prefix, "matlab_compat")
slep.addpath = lambda folder: "addpath('{}');".format(str(folder).replace("'", "''"))
steps.main(step, *arguments)
