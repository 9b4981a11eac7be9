"""SLEP's proximal steps and projections, and the tables that they read."""
