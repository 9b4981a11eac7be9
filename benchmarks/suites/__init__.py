"""One module a suite. Each has ``workloads(settings)``, which yields (name, function) pairs."""
