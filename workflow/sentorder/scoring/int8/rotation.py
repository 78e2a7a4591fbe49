"""A few features of a large model are many times the rest, and would take up all of an 8-bit scale.

Rotating both sides of a product spreads each feature over a block, and leaves the product the same.
"""

import numpy as np

from sentorder.scoring.int8.graph import Value

BLOCK = 64
# Hadamard's matrix, whose sign is the parity of the bits that row and column share.
ROTATION = np.array(
    [[(-1) ** (i & j).bit_count() / BLOCK**0.5 for j in range(BLOCK)] for i in range(BLOCK)], "f"
)


def rotated(rows: np.ndarray) -> np.ndarray:
    return (rows.reshape(-1, BLOCK) @ ROTATION).reshape(rows.shape)


def evened_product(rows: Value, weight: np.ndarray) -> Value:
    """Return `rows @ weight.T`, with the rows rotated as it runs, and scaled one by one."""
    graph = rows.graph
    rows = (rows.reshape(-1, BLOCK) @ ROTATION).reshape(-1, weight.shape[1])
    scales = graph.Max(graph.ReduceMax(rows, [1]), graph.Neg(graph.ReduceMin(rows, [1])), 1e-20)
    return graph.int8_product(rows / scales, rotated(weight), None) * scales
