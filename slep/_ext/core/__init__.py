"""Memory, threads, factorisations and the checks of arguments, for every other part."""
