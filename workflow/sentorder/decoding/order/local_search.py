"""A good order without a proof, for the exact methods to prune with and to fall back on."""

import numpy as np

from sentorder.decoding.compiled import kernel


def improve(order: np.ndarray, before: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Return a local optimum near `order`. It breaks a constraint only if no swap mends that."""
    finite = [np.where(np.isfinite(costs), costs, 0.0) for costs in (before, step)]
    penalty = 2 * (finite[0].sum() + finite[1].max(axis=1).sum()) or 1.0
    before, step = np.minimum(before, penalty), np.minimum(step, penalty)
    return swap_blocks(order, before, step, 1e-13 * penalty)


@kernel
def swap_blocks(
    start: np.ndarray, before: np.ndarray, step: np.ndarray, tolerance: float
) -> np.ndarray:
    """Exchange two neighbouring blocks of any lengths for as long as that lowers the cost."""
    n = len(start)
    tour = np.full(n + 1, n)  # the dummy node is both tour[n] and tour[-1]
    tour[:n] = start
    change = np.zeros(n + 1)
    for _ in range(4 * n):
        improved = False
        for i in range(n - 1):
            # change[k] - change[j] is the change in `before` if tour[j:k] passes tour[i:j].
            change[:] = 0.0
            best, best_j, best_k = -tolerance, 0, 0
            for j in range(i + 1, n):
                head, tail, running = tour[i], tour[j - 1], 0.0
                cut = step[tour[i - 1], tour[j]] - step[tour[i - 1], head] - step[tail, tour[j]]
                for k in range(j + 1, n + 1):
                    end = tour[k - 1]
                    running += before[end, tail] - before[tail, end]
                    change[k] += running
                    joined = step[end, head] + step[tail, tour[k]] - step[end, tour[k]]
                    total = change[k] - change[j] + cut + joined
                    if total < best:
                        best, best_j, best_k = total, j, k
            if best_k:
                moved = tour[i:best_k].copy()
                for offset in range(len(moved)):
                    tour[i + offset] = moved[(offset + best_j - i) % len(moved)]
                improved = True
        if not improved:
            break
    return tour[:n]
