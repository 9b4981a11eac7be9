"""The certified solver."""
