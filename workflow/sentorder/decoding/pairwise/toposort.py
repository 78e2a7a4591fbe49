"""B-TSort's decoder: a depth-first topological sort. Its answer depends on the numbering."""

import numpy as np

from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def toposort(problem: Problem) -> Result:
    """Return the reverse postorder of a depth-first search that visits units in index order.

    Edges that would close a cycle are ignored.
    """
    edges = precedence_graph(problem.p, problem.asked)
    successors = [iter(np.flatnonzero(row).tolist()) for row in edges]
    visited = set()
    postorder = []
    for root in range(len(successors)):
        if root in visited:
            continue
        stack = [root]
        while stack:
            node = stack[-1]
            visited.add(node)
            child = next((other for other in successors[node] if other not in visited), None)
            if child is None:
                postorder.append(stack.pop())
            else:
                stack.append(child)
    return problem.heuristic_result(postorder[::-1])


def precedence_graph(p: np.ndarray, asked: np.ndarray | None) -> np.ndarray:
    """Return a boolean adjacency matrix with one edge for each true entry of the mask `asked`.

    The edge for `asked[i, j]` is i -> j if `p[i, j]` > 0.5, and j -> i otherwise. The default mask
    is i < j.
    """
    if asked is None:
        asked = np.triu(np.ones(p.shape, bool), 1)
    return (asked & (p > 0.5)) | (asked & (p <= 0.5)).T


def has_cycle(p: np.ndarray, asked: np.ndarray) -> bool:
    """Return whether the precedence graph has a cycle. `asked` must mark each pair exactly once."""
    # A graph with one edge per pair is acyclic if and only if all its out-degrees differ.
    out_degrees = precedence_graph(p, asked).sum(axis=1)
    return len(set(out_degrees)) < len(p)
