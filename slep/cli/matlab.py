"""Print the lines that set up MATLAB."""

import sys
from argparse import Namespace


def run(arguments: Namespace) -> None:
    from slep.bridge.folders import MATLAB_COMPAT, addpath, quoted

    print(f"pyenv('Version', {quoted(sys.executable)});")
    print(addpath(MATLAB_COMPAT))
