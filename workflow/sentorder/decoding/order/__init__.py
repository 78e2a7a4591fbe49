"""The exact solver behind `best_order`.

These modules minimize the cost of an order of n units, which is given by two matrices:

- `before`, of shape (n, n): `before[i, j]` is paid if i comes anywhere before j.
- `step`, of shape (n + 1, n + 1): `step[i, j]` is paid if j comes right after i. Index n is a dummy
  node that closes the order into a tour, so row n has the costs of being first, and column n those
  of being last.

An infinite cost forbids that choice. A subset of units is a bit mask in which bit i is unit i.
"""
