"""Open the models that `Fit.save` wrote. A file is data only, and every part of it is checked."""

from slep.saved.models import load

__all__ = ["load"]
