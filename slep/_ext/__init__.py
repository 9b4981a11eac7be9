"""The compiled modules, built from the top-level ``_ext`` folder, and their stubs."""

from importlib.util import find_spec

if find_spec(f"{__name__}.core.workspace") is None:
    raise ImportError(
        f"the slep in {__path__[0]} is not compiled; in its source folder run "
        '"pip install -e .", or leave that folder to use an installed slep'
    )
