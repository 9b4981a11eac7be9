"""Print the statement that sets up Octave, building its gateway to Python if needed."""

from argparse import Namespace


def run(arguments: Namespace) -> None:
    from slep.bridge.folders import MATLAB_COMPAT, addpath
    from slep.bridge.octave import gateway_folder

    print(addpath(MATLAB_COMPAT, gateway_folder()))
