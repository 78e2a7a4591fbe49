"""The exact solver behind `best_order`.

Its modules minimise costs, where `before[i, j]` is paid if i comes anywhere before j and
`step[i, j]` if j comes right after i. `step` has one more row and column, for a dummy node that
closes the order into a tour. Infinity forbids.
"""
