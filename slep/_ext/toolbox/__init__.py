"""SLEP's iterations, with their losses and stopping rules."""
