"""SLEP's routines for choosing a model. They resample with slep.selection."""
