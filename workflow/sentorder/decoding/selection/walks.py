"""The upper bound of the exact decoder, from the best walk of k units.

Unlike a path, a walk may repeat a class, but it may not return at once to the class that it just
left. It can still go around a longer cycle. To discourage that, each class has a non-negative toll
(a Lagrange multiplier), which a walk pays on every visit, and every toll is refunded once. Whatever
the tolls are, no path scores more than the best walk.
"""

import numpy as np

from sentorder.decoding.compiled import kernel

INF = np.inf
# The step size is halved after this many iterations that do not improve the bound.
PATIENCE = 6


@kernel
def best_walks(
    gains: np.ndarray, transition: np.ndarray, first: np.ndarray, classes: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `scores`, `previous_unit` and `previous_class` of the best walks of up to k units.

    `scores[t, 0, v]` is the score of the best walk of t steps that ends at v, and that walk arrives
    from `previous_class[t, v]`. `scores[t, 1, v]` is the best score among those that arrive from
    any other class. `previous_unit` holds the backpointers of `scores`. Visiting v adds `gains[v]`.
    """
    n = len(gains)
    scores = np.full((k, 2, n), -INF)
    previous_unit = np.zeros((k, 2, n), np.int64)
    previous_class = np.full((k, n), -1)
    for v in range(n):
        scores[0, 0, v] = first[v] + gains[v]
    for t in range(1, k):
        best = scores[t, 0]
        second = scores[t, 1]
        for u in range(n):
            best_at_u = scores[t - 1, 0, u]
            step_weights = transition[u]
            for v in range(n):
                if best_at_u + step_weights[v] > second[v]:
                    # If the best walk to u arrives from the class of v, use the second best.
                    walk_rank = int(previous_class[t - 1, u] == classes[v])
                    score = scores[t - 1, walk_rank, u] + step_weights[v]
                    if score > best[v]:
                        if previous_class[t, v] != classes[u]:
                            second[v], previous_unit[t, 1, v] = best[v], previous_unit[t, 0, v]
                        best[v] = score
                        previous_unit[t, 0, v] = u
                        previous_class[t, v] = classes[u]
                    elif score > second[v] and previous_class[t, v] != classes[u]:
                        second[v] = score
                        previous_unit[t, 1, v] = u
        for v in range(n):
            best[v] += gains[v]
            second[v] += gains[v]
    return scores, previous_unit, previous_class


@kernel
def subtract_tolls(selection: np.ndarray, classes: np.ndarray, tolls: np.ndarray) -> np.ndarray:
    """Return each unit's selection weight minus the toll of its class."""
    gains = np.empty(len(selection))
    for v in range(len(selection)):
        gains[v] = selection[v] - tolls[classes[v]]
    return gains


@kernel
def fit_tolls(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    classes: np.ndarray,
    k: int,
    tolls: np.ndarray,
    target: float,
    step_size: float,
    iterations: int,
) -> float:
    """Tighten the upper bound towards `target` by subgradient descent, and return the best bound.

    `tolls` is the starting point, and is overwritten with the tolls that gave the best bound.
    """
    n = len(selection)
    trial_tolls = tolls.copy()
    direction = np.zeros(n)
    best_bound = INF
    stalled = 0
    for _ in range(iterations):
        gains = subtract_tolls(selection, classes, trial_tolls)
        scores, previous_unit, previous_class = best_walks(gains, transition, first, classes, k)
        bound = -INF
        v = 0  # the last unit of the best walk
        for end in range(n):
            walk_score = scores[-1, 0, end] + last[end]
            if walk_score > bound:
                bound = walk_score
                v = end
        bound += trial_tolls.sum()
        if bound < best_bound:
            best_bound = bound
            stalled = 0
            for c in range(n):
                tolls[c] = trial_tolls[c]
        else:
            stalled += 1
        if bound <= target:
            break
        if stalled == PATIENCE:
            step_size, stalled = step_size / 2, 0

        # Trace the best walk backwards. The subgradient is each class's number of visits minus 1.
        excess_visits = np.full(n, -1.0)
        next_class = -2  # matches neither a class nor the -1 that marks the start of a walk
        for t in range(k - 1, -1, -1):
            excess_visits[classes[v]] += 1
            walk_rank = int(previous_class[t, v] == next_class)
            v, next_class = previous_unit[t, walk_rank, v], classes[v]
        squared_norm = 0.0
        for c in range(n):
            # Momentum damps the zigzag between two cycles.
            direction[c] = excess_visits[c] + 0.5 * direction[c]
            if trial_tolls[c] == 0:
                direction[c] = max(direction[c], 0.0)
            squared_norm += direction[c] ** 2
        if squared_norm == 0:
            break
        for c in range(n):
            change = step_size * (bound - target) * direction[c] / squared_norm
            trial_tolls[c] = max(trial_tolls[c] + change, 0.0)
    return best_bound
