"""Int8 matrix products, with a Hadamard rotation to suppress outliers.

A few features of a transformer's hidden states are many times larger than the rest, and would take
up the whole int8 range. Rotating both the activations and the weights spreads each feature over a
block of features. The rotation is orthogonal, so the product does not change.

Activations are unsigned, with a zero point of 128, because the 8-bit instructions of x86 multiply
an unsigned operand by a signed one. Weights are signed, except on x86 without Vector Neural Network
Instructions (VNNI), where those products overflow and the same weights are stored unsigned. This is
slower than 7-bit weights, but more accurate.
"""

import math
from functools import cache

import numpy as np

from sentorder.models.int8.graph import Value

HADAMARD_BLOCK_SIZE = 64
UINT8_ZERO_POINT = np.uint8(128)


@cache
def hadamard_block(width: int) -> np.ndarray:
    """Return the orthonormal Hadamard matrix that rotates each block of a row of `width` features.

    Its size is the largest power of two, up to `HADAMARD_BLOCK_SIZE`, that divides `width`. It is
    symmetric, so it is its own inverse.
    """
    size = math.gcd(width, HADAMARD_BLOCK_SIZE)
    # An entry's sign is the parity of the bits that its row and column indices share.
    signs = [[(-1) ** (i & j).bit_count() for j in range(size)] for i in range(size)]
    return np.array(signs, np.float32) / math.sqrt(size)


def rotate_array(rows: np.ndarray, width: int | None = None) -> np.ndarray:
    """Apply the Hadamard rotation to each row of a matrix, such as a layer's weight.

    With `width`, each part of a row with that many features is rotated separately.
    """
    block = hadamard_block(width or rows.shape[1])
    return (rows.reshape(-1, len(block)) @ block).reshape(rows.shape)


def rotate_in_graph(activations: Value, width: int) -> Value:
    """Apply the Hadamard rotation at run time, to activations of shape (tokens, width)."""
    block = hadamard_block(width)
    return (activations.reshape(-1, len(block)) @ block).reshape(-1, width)


class QuantizedActivations:
    """Activations of shape (tokens, features), quantized to 8 bits at run time.

    Each token has its own scale and the zero point is fixed, so no token affects another.
    """

    def __init__(self, activations: Value) -> None:
        graph = activations.graph
        self.graph = graph
        maximum = graph.ReduceMax(activations, [1])
        minimum = graph.ReduceMin(activations, [1])
        absolute_maximum = graph.Max(maximum, graph.Neg(minimum))
        # The minimum keeps a row of zeros from having a scale of 0.
        self.scales = absolute_maximum.clamp_min(1e-20) / 127.0
        zero_points = graph.Expand(UINT8_ZERO_POINT, graph.Shape(activations, end=1))
        self.values = graph.QuantizeLinear(
            activations, self.scales.reshape(-1), zero_points, axis=0
        )

    def linear(self, weight: np.ndarray) -> Value:
        """Return `activations @ weight.T` in float32, quantizing each row of `weight` to 8 bits."""
        return self.unscaled_linear(weight) * self.scales

    def unscaled_linear(self, weight: np.ndarray) -> Value:
        """Return `linear(weight) / scales`, for a caller that can apply `scales` more cheaply."""
        absolute_maximum = np.maximum(weight.max(axis=1), -weight.min(axis=1))
        weight_scales = np.maximum(absolute_maximum / 127, np.finfo(np.float32).tiny)
        quantized = weight / weight_scales[:, None]
        quantized = np.rint(quantized, out=quantized).astype(np.int8)
        weight_zero_point = None
        if self.graph.unsigned_weights:  # this kernel is slower, but gives the same sums
            quantized = quantized.view(np.uint8) ^ UINT8_ZERO_POINT  # adds 128
            weight_zero_point = UINT8_ZERO_POINT
        return self.graph.MatMulIntegerToFloat(
            self.values, quantized.T, 1.0, weight_scales, UINT8_ZERO_POINT, weight_zero_point
        )
