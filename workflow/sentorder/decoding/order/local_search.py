"""Local search, which gives the exact methods a good order to prune with and to fall back on."""

import numpy as np

from sentorder.decoding.compiled import kernel


def improve_order(order: np.ndarray, before: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Return a local optimum reached from `order` by swapping adjacent blocks.

    Infinite costs are replaced by a penalty above the cost of any allowed order, so the result is
    forbidden only if no swap repairs it.
    """
    finite_before = np.where(np.isfinite(before), before, 0.0)
    finite_step = np.where(np.isfinite(step), step, 0.0)
    penalty = 2 * (finite_before.sum() + finite_step.max(axis=1).sum())
    if penalty == 0:
        penalty = 1.0
    tolerance = 1e-13 * penalty  # a smaller saving could be floating-point error
    return swap_blocks(order, np.minimum(before, penalty), np.minimum(step, penalty), tolerance)


@kernel
def swap_blocks(
    order: np.ndarray, before: np.ndarray, step: np.ndarray, tolerance: float
) -> np.ndarray:
    """Return the order after swapping adjacent blocks while that saves more than `tolerance`.

    A move swaps tour[i:j] with tour[j:k]. Each pass makes the best move for each i, and there are
    at most 4n passes. Costs must be finite.
    """
    n = len(order)
    tour = np.full(n + 1, n)  # the dummy node is both tour[n] and tour[-1]
    tour[:n] = order
    # before_change[k] - before_change[j] is the move's change in `before` costs.
    before_change = np.zeros(n + 1)
    for _ in range(4 * n):
        improved = False
        for i in range(n - 1):
            before_change[:] = 0.0
            best_change = -tolerance
            best_j = 0
            best_k = 0
            for j in range(i + 1, n):
                head = tour[i]  # the first block runs from `head` to `tail`
                tail = tour[j - 1]
                running_sum = 0.0
                # The change in `step` costs has one part that depends on k, and one that does not.
                previous = tour[i - 1]
                front_change = step[previous, tour[j]] - step[previous, head] - step[tail, tour[j]]
                for k in range(j + 1, n + 1):
                    end = tour[k - 1]  # the last unit of the second block
                    running_sum += before[end, tail] - before[tail, end]
                    before_change[k] += running_sum
                    back_change = step[end, head] + step[tail, tour[k]] - step[end, tour[k]]
                    change = before_change[k] - before_change[j] + front_change + back_change
                    if change < best_change:
                        best_change = change
                        best_j = j
                        best_k = k
            if best_k > 0:
                both_blocks = tour[i:best_k].copy()
                for offset in range(len(both_blocks)):
                    tour[i + offset] = both_blocks[(offset + best_j - i) % len(both_blocks)]
                improved = True
        if not improved:
            break
    return tour[:n]
