"""The search of the exact decoder. It grows a path from its end, best bound first."""

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.selection.walks import after_tolls, best_walks

INF = np.inf
# Bounds and scores are sums in different orders, so a tie may differ by this share.
ROUNDING = 1e-13


@kernel
def depth_first(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    classes: np.ndarray,
    k: int,
    tolls: np.ndarray,
    best: float,
    budget: int,
    slots: int,
    stop: np.ndarray | None = None,
) -> tuple[np.ndarray, bool]:
    """Return the best path above `best`, or an empty one, and whether `budget` nodes sufficed.

    Up to `slots` partial paths are remembered, to cut those that use the same classes less well.
    """
    n = len(selection)
    gains = after_tolls(selection, classes, tolls)
    values, _, arrival = best_walks(gains, transition, first, classes, k)
    found = np.empty(0, np.int64)
    path, scores = np.zeros(k, np.int64), np.zeros(k + 1)
    bounds, children, waiting = np.empty((k, n)), np.empty((k, n), np.int64), np.zeros(k, np.int64)
    used, refunds = np.zeros(n, np.bool_), np.full(k + 1, tolls.sum())
    seen_paths, seen_scores = np.full((slots, k), -1, np.int32), np.empty(slots)
    floor = best + ROUNDING * (abs(best) + refunds[0]) if best > -INF else -INF
    depth, fresh = 0, True
    while depth >= 0:
        if fresh:
            if budget == 0 or (stop is not None and stop[0]):
                return found, False
            budget, fresh, count = budget - 1, False, 0
            front, ahead = path[depth - 1], k - 1 - depth
            for u in range(n):
                returns = int(depth > 0 and arrival[ahead, u] == classes[front])
                step = transition[u, front] if depth else last[u]
                refund = refunds[depth] if ahead else tolls[classes[u]]
                bound = scores[depth] + step + values[ahead, returns, u] + refund
                if bound > floor and not used[classes[u]]:
                    bounds[depth, count], children[depth, count] = bound, u
                    count += 1
            waiting[depth] = count
        top = 0
        for i in range(1, waiting[depth]):
            if bounds[depth, i] > bounds[depth, top]:
                top = i
        if waiting[depth] == 0 or bounds[depth, top] <= floor:
            depth -= 1
            used[classes[path[depth]]] = False
            continue
        u = path[depth] = children[depth, top]
        waiting[depth] -= 1
        bounds[depth, top] = bounds[depth, waiting[depth]]
        children[depth, top] = children[depth, waiting[depth]]
        score = (
            scores[depth] + selection[u] + (transition[u, path[depth - 1]] if depth else last[u])
        )
        if depth == k - 1:
            best, found = score + first[u], path[::-1].copy()
            floor = best + ROUNDING * (abs(best) + refunds[0])
            continue
        used[classes[u]] = True
        if slots and is_dominated(path[: depth + 1], score, classes, used, seen_paths, seen_scores):
            used[classes[u]] = False
            continue
        depth, fresh = depth + 1, True
        scores[depth], refunds[depth] = score, refunds[depth - 1] - tolls[classes[u]]
    return found, True


@kernel
def is_dominated(
    path: np.ndarray,
    score: float,
    classes: np.ndarray,
    used: np.ndarray,
    seen_paths: np.ndarray,
    seen_scores: np.ndarray,
) -> bool:
    """Say whether a remembered path has the same classes and front and is as good, else note it."""
    length, digest = len(path), path[-1] * 40503
    for u in path:
        scrambled = (classes[u] + 1) * 2654435761 & 0x7FFFFFFF
        digest += scrambled * scrambled >> 24
    slot = digest % len(seen_scores)
    seen = seen_paths[slot]
    same = seen[length] < 0 and seen[length - 1] == path[-1]
    for i in range(length):
        same = same and used[classes[seen[i]]]
    if same and seen_scores[slot] >= score:
        return True
    seen_scores[slot] = score
    for i in range(len(seen)):
        seen[i] = path[i] if i < length else -1
    return False
