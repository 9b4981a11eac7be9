"""The simulations, baselines and real data behind docs/genetics-results.md."""
