"""Products in 8 bits.

A few features of a model are many times the rest, and would take up all of an 8-bit scale.
Rotating both sides of a product spreads each feature over a block, and leaves the product the same.
"""

import math
from functools import cache

import numpy as np

from sentorder.models.int8.graph import Value

BLOCK = 64
UNSIGNED_ZERO = np.uint8(128)


@cache
def rotation(width: int) -> np.ndarray:
    """Hadamard's matrix, whose sign is the parity of the bits that row and column share."""
    block = range(math.gcd(width, BLOCK))
    signs = [[(-1) ** (i & j).bit_count() for j in block] for i in block]
    return np.array(signs, np.float32) / math.sqrt(len(block))


def rotated(rows: np.ndarray) -> np.ndarray:
    matrix = rotation(rows.shape[1])
    return (rows.reshape(-1, len(matrix)) @ matrix).reshape(rows.shape)


def rotated_as_it_runs(rows: Value, width: int) -> Value:
    matrix = rotation(width)
    return (rows.reshape(-1, len(matrix)) @ matrix).reshape(-1, width)


class RoundedRows:
    """Each row has a scale of its own and all have the same zero, so no row can move another."""

    def __init__(self, rows: Value) -> None:
        graph = self.graph = rows.graph
        largest = graph.Max(graph.ReduceMax(rows, [1]), graph.Neg(graph.ReduceMin(rows, [1])))
        self.scales = largest.at_least(1e-20) / 127.0
        zeros = graph.Expand(UNSIGNED_ZERO, graph.Shape(rows, end=1))
        self.steps = graph.QuantizeLinear(rows, self.scales.reshape(-1), zeros, axis=0)

    def times(self, weight: np.ndarray) -> Value:
        """Return `rows @ weight.T`."""
        largest = np.maximum(weight.max(axis=1), -weight.min(axis=1))
        scales = np.maximum(largest / 127, np.finfo(np.float32).tiny)
        steps = weight / scales[:, None]
        steps, zero = np.rint(steps, out=steps).astype(np.int8), None
        if self.graph.wants_unsigned:  # this kernel is slower, but gives the same sums
            steps, zero = steps.view(np.uint8) ^ UNSIGNED_ZERO, UNSIGNED_ZERO
        sums = self.graph.MatMulIntegerToFloat(
            self.steps, steps.T, 1.0, scales, UNSIGNED_ZERO, zero
        )
        return sums * self.scales


def rotated_product(rows: Value, weight: np.ndarray) -> Value:
    """Return `rows @ weight.T`."""
    return RoundedRows(rotated_as_it_runs(rows, weight.shape[1])).times(rotated(weight))
