"""The depth-first branch and bound search of the exact decoder.

Its bound uses a toll (a Lagrange multiplier) for each class, which walks.py explains.
"""

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.selection.walks import best_walks, subtract_tolls

INF = np.inf
# Bounds and scores are summed in different orders, so tied values may differ by this fraction.
RELATIVE_TOLERANCE = 1e-13


@kernel
def depth_first_search(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    classes: np.ndarray,
    k: int,
    tolls: np.ndarray,
    best_score: float,
    max_nodes: int,
    cache_size: int,
    stop: np.ndarray | None = None,
) -> tuple[np.ndarray, bool]:
    """Return the best path found that beats `best_score`, and whether the search finished.

    The path is empty if none was found. The search ends early after `max_nodes` nodes, or when
    `stop` is set.

    A path is built backwards from its last unit, so that `best_walks` under `tolls` bounds the part
    that is still missing. The child with the best bound is tried first. Up to `cache_size` partial
    paths are cached, to prune those that use the same classes for no better score.
    """
    n = len(selection)
    gains = subtract_tolls(selection, classes, tolls)
    walk_scores, _, previous_class = best_walks(gains, transition, first, classes, k)
    best_path = np.empty(0, np.int64)
    suffix = np.zeros(k, np.int64)  # the partial path, last unit first
    is_class_used = np.zeros(n, np.bool_)
    # By depth: the suffix's score, and the sum of the tolls of the classes that it has not used.
    scores = np.zeros(k + 1)
    refunds = np.full(k + 1, tolls.sum())
    # By depth: the children that have not been tried yet, their bounds, and how many there are.
    children = np.empty((k, n), np.int64)
    bounds = np.empty((k, n))
    child_counts = np.zeros(k, np.int64)
    cached_paths = np.full((cache_size, k), -1, np.int32)
    cached_scores = np.empty(cache_size)
    cutoff = -INF
    if best_score > -INF:
        cutoff = best_score + RELATIVE_TOLERANCE * (abs(best_score) + refunds[0])
    depth = 0
    is_new_node = True
    while depth >= 0:
        if is_new_node:
            if max_nodes == 0 or (stop is not None and stop[0]):
                return best_path, False
            max_nodes, is_new_node, count = max_nodes - 1, False, 0
            front = suffix[depth - 1]
            steps_left = k - 1 - depth
            for u in range(n):
                # If the best walk to u arrives from the class of `front`, use the second best.
                walk_rank = int(depth > 0 and previous_class[steps_left, u] == classes[front])
                step_weight = transition[u, front] if depth else last[u]
                refund = refunds[depth] if steps_left else tolls[classes[u]]
                bound = scores[depth] + step_weight + walk_scores[steps_left, walk_rank, u] + refund
                if bound > cutoff and not is_class_used[classes[u]]:
                    bounds[depth, count] = bound
                    children[depth, count] = u
                    count += 1
            child_counts[depth] = count

        best_child = 0
        for i in range(1, child_counts[depth]):
            if bounds[depth, i] > bounds[depth, best_child]:
                best_child = i
        if child_counts[depth] == 0 or bounds[depth, best_child] <= cutoff:  # backtrack
            depth -= 1
            is_class_used[classes[suffix[depth]]] = False
            continue
        # Take the best child, and move the last child into its slot.
        u = children[depth, best_child]
        suffix[depth] = u
        child_counts[depth] -= 1
        bounds[depth, best_child] = bounds[depth, child_counts[depth]]
        children[depth, best_child] = children[depth, child_counts[depth]]

        step_weight = transition[u, suffix[depth - 1]] if depth else last[u]
        score = scores[depth] + selection[u] + step_weight
        if depth == k - 1:
            best_score = score + first[u]
            best_path = suffix[::-1].copy()
            cutoff = best_score + RELATIVE_TOLERANCE * (abs(best_score) + refunds[0])
            continue
        is_class_used[classes[u]] = True
        if cache_size and is_dominated(
            suffix[: depth + 1], score, classes, is_class_used, cached_paths, cached_scores
        ):
            is_class_used[classes[u]] = False
            continue
        depth, is_new_node = depth + 1, True
        scores[depth], refunds[depth] = score, refunds[depth - 1] - tolls[classes[u]]
    return best_path, True


@kernel
def is_dominated(
    suffix: np.ndarray,
    score: float,
    classes: np.ndarray,
    is_class_used: np.ndarray,
    cached_paths: np.ndarray,
    cached_scores: np.ndarray,
) -> bool:
    """Return whether a cached suffix has the same classes and front unit, and scores as high.

    If not, `suffix` replaces whatever is in its slot of the cache. The cache is a hash table whose
    rows are padded with -1.
    """
    length = len(suffix)
    front = suffix[-1]
    # The hash is a sum over the classes, so it does not depend on their order. The multipliers
    # are those of Knuth's multiplicative hashing, for 16 and 32 bits.
    digest = front * 40503
    for u in suffix:
        scrambled = ((classes[u] + 1) * 2654435761) & 0x7FFFFFFF
        digest += (scrambled * scrambled) >> 24
    slot = digest % len(cached_scores)
    cached = cached_paths[slot]
    is_match = cached[length] < 0 and cached[length - 1] == front
    for i in range(length):
        is_match = is_match and is_class_used[classes[cached[i]]]
    if is_match and cached_scores[slot] >= score:
        return True
    cached_scores[slot] = score
    for i in range(len(cached)):
        cached[i] = suffix[i] if i < length else -1
    return False
