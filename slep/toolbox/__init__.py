"""SLEP's functions under SLEP's names: the only part that knows ``opts`` and 1-based indices."""
