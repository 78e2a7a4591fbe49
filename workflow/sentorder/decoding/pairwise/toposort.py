"""B-TSort's decoder: a depth-first topological sort. Its answer depends on the numbering."""

import numpy as np

from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def toposort(problem: Problem) -> Result:
    successors = [iter(np.flatnonzero(row).tolist()) for row in edges(problem.p, problem.asked)]
    seen, finished = set(), []
    for root in range(len(successors)):
        path = [] if root in seen else [root]
        while path:
            seen.add(path[-1])
            following = next((node for node in successors[path[-1]] if node not in seen), None)
            if following is None:
                finished.append(path.pop())
            else:
                path.append(following)
    return problem.unproved(finished[::-1])


def edges(p: np.ndarray, asked: np.ndarray | None) -> np.ndarray:
    """Return the graph in which each direction asked about gives one edge, by its label."""
    if asked is None:
        asked = np.triu(np.ones(p.shape, bool), 1)
    return (asked & (p > 0.5)) | (asked & (p <= 0.5)).T


def has_cycle(p: np.ndarray, asked: np.ndarray) -> bool:
    # With one edge a pair, only the acyclic graph gives every node a different out-degree.
    return len(set(edges(p, asked).sum(axis=1))) < len(p)
