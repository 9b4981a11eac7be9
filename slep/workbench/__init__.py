"""The desktop window of ``slep workbench``. It makes jobs from forms, and shows their results.

`sources`, `session` and `draft` hold its state and know no Qt. The other modules show that state.
"""
