"""Find the best of many candidate orders, while the language model reads only a few of them.

An order's log odds are a sum over its units, each scored after the units before it. A *node* is one
such term: a unit after a particular prefix. A unit scores much the same after similar prefixes, so
a Gaussian process estimates the nodes that have not been read from those that have. The search
reads the next node of the orders with the highest upper confidence bounds, until no unfinished
order is likely to beat the best finished one.
"""

from collections.abc import Callable
from math import sqrt
from statistics import fmean

import numpy as np
from scipy.spatial.distance import cdist

from sentorder.reranking.settings import SearchSettings

# The Gaussian process is in units of log odds. Its constants maximize the likelihood of the ready
# model's scores on dev documents. First, the mean score of a unit at either end of an order:
FIRST_MEAN = -0.9
LAST_MEAN = -1.3
# Two nodes of one unit have the sum of these covariances, as far as they apply.
SAME_UNIT_COVARIANCE = 100.0  # in effect, nothing is known about a unit until it is read once
SAME_PREDECESSOR_COVARIANCE = 0.3
BOTH_FIRST_COVARIANCE = 0.3
BOTH_LAST_COVARIANCE = 0.4
SAME_NODE_COVARIANCE = 0.12
SAME_PREFIX_SET_COVARIANCE = 0.4  # it decays with the number of units in only one of the prefixes
PREFIX_SET_LENGTH_SCALE = 4.0
# Each call of the language model loads all its weights, so it should read at least this much.
MIN_TOKENS_PER_CALL = 64

Node = tuple[int, ...]  # the start of an order, up to and including the node's unit
ReadNodes = Callable[[list[Node]], np.ndarray]  # returns the score of each node


class UnitBelief:
    """The posterior distribution of one unit's scores, at each of its nodes."""

    def __init__(self, nodes: list[Node], unit_count: int) -> None:
        is_first = np.array([len(node) == 1 for node in nodes])
        is_last = np.array([len(node) == unit_count for node in nodes])
        predecessors = np.array([node[-2] if len(node) > 1 else -1 for node in nodes])
        prefix_sets = np.zeros((len(nodes), unit_count))
        for row, node in zip(prefix_sets, nodes, strict=True):
            row[list(node)] = 1
        distances = cdist(prefix_sets, prefix_sets, "cityblock")
        self.means = FIRST_MEAN * is_first + LAST_MEAN * is_last
        self.covariance = (
            SAME_UNIT_COVARIANCE
            + SAME_PREDECESSOR_COVARIANCE * np.equal.outer(predecessors, predecessors)
            + BOTH_FIRST_COVARIANCE * np.outer(is_first, is_first)
            + BOTH_LAST_COVARIANCE * np.outer(is_last, is_last)
            + SAME_NODE_COVARIANCE * np.eye(len(nodes))
            + SAME_PREFIX_SET_COVARIANCE * np.exp(-distances / PREFIX_SET_LENGTH_SCALE)
        )

    def observe(self, index: int, score: float) -> None:
        """Condition on the score of the node at `index`."""
        gain = self.covariance[index] / self.covariance[index, index]
        self.means += gain * (score - self.means[index])
        self.covariance -= np.outer(gain, self.covariance[index])


class OrderBelief:
    """What is known about the language model's total score of each of some orders."""

    def __init__(self, orders: list[list[int]]) -> None:
        unit_count = len(orders[0])
        self.paths = [[tuple(order[: i + 1]) for i in range(unit_count)] for order in orders]
        # For each unit, its nodes with their indices in its belief.
        self.indices: list[dict[Node, int]] = [{} for _ in range(unit_count)]
        self.node_indices = np.empty((unit_count, len(orders)), int)  # by unit and order
        for column, path in enumerate(self.paths):
            for node in path:
                indices = self.indices[node[-1]]
                self.node_indices[node[-1], column] = indices.setdefault(node, len(indices))
        self.units = [UnitBelief(list(nodes), unit_count) for nodes in self.indices]
        self.read: set[Node] = set()

    def observe(self, node: Node, score: float) -> None:
        """Record the score of a node that has been read."""
        unit = node[-1]
        self.units[unit].observe(self.indices[unit][node], score)
        self.read.add(node)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the standard deviation of each order's total score."""
        means = np.zeros(len(self.paths))
        variances = np.zeros(len(self.paths))
        for unit, indices in zip(self.units, self.node_indices, strict=True):
            means += unit.means[indices]
            variances += unit.covariance[indices, indices]
        return means, np.sqrt(variances.clip(0))


def search_orders(
    orders: list[list[int]],
    priors: np.ndarray,
    unit_tokens: list[int],
    read_nodes: ReadNodes,
    settings: SearchSettings,
) -> np.ndarray:
    """Return the language model's score of each order: exact if it was read, or else an estimate.

    `priors` are the rest of each order's log odds, and `unit_tokens` is the length of each unit.
    The first order is always read in full. No call starts once `max_tokens` have been read. The
    scores of `read_nodes` are multiplied by `length_scale`.
    """
    scale = length_scale(unit_tokens, settings.long_unit_tokens)
    belief = OrderBelief(orders)
    nodes = belief.paths[0]
    tokens_read = 0
    while nodes and tokens_read < settings.max_tokens:
        for node, score in zip(nodes, read_nodes(nodes), strict=True):
            belief.observe(node, scale * score)
            tokens_read += unit_tokens[node[-1]]
        nodes = next_nodes(belief, priors, unit_tokens, settings.exploration)
    return belief.moments()[0]


def length_scale(unit_tokens: list[int], long_unit_tokens: int | None) -> float:
    """Return the weight of the language model's scores, which is below 1 if the units are long.

    Long units, such as paragraphs, give larger differences in score, but those are no more
    reliable. So above a mean of `long_unit_tokens`, the weight falls as the square root of length.
    """
    mean_tokens = fmean(unit_tokens)
    if long_unit_tokens is None or mean_tokens <= long_unit_tokens:
        return 1.0
    return sqrt(long_unit_tokens / mean_tokens)


def next_nodes(
    belief: OrderBelief, priors: np.ndarray, unit_tokens: list[int], exploration: float
) -> list[Node]:
    """Return the next unread node of each of the most promising orders, enough for one call.

    An order is promising if its mean plus `exploration` deviations beats all the finished ones.
    """
    means, deviations = belief.moments()
    log_odds = priors + means
    is_finished = np.array([path[-1] in belief.read for path in belief.paths])
    bounds = log_odds + exploration * deviations
    promising = np.flatnonzero(~is_finished & (bounds >= log_odds[is_finished].max()))
    nodes: list[Node] = []
    for index in sorted(promising, key=lambda i: -bounds[i]):
        path = belief.paths[index]
        nodes.append(next(node for node in path if node not in belief.read and node not in nodes))
        if sum(unit_tokens[node[-1]] for node in nodes) >= MIN_TOKENS_PER_CALL:
            break
    return nodes
