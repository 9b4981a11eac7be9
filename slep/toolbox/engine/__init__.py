"""What the solvers share: their options, their data, and the recipe that makes one."""
