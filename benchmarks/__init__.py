"""Benchmarks against other tools ("peers"), mostly on an experiment's data. See docs/benchmarks.md.

Each benchmark is a module whose `run(data, out)` yields tables. `data` is the experiment's folder,
and `out` is the folder for any figures.
"""
