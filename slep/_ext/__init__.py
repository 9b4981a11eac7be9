"""The compiled modules, built from the top-level ``_ext`` folder, and their stubs."""
