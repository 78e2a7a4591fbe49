"""Int8 matrix products, with and without the Hadamard rotation."""

import numpy as np
import pytest

from sentorder.models.int8 import sessions
from sentorder.models.int8.quantization import QuantizedActivations, rotate_array, rotate_in_graph


def int8_linear(activations, weight, rotate=False):
    def build(graph):
        inputs = graph.input("activations", np.float32, 2)
        if rotate:
            rotated = QuantizedActivations(rotate_in_graph(inputs, weight.shape[1]))
            return [rotated.linear(rotate_array(weight.astype(np.float32)))]
        return [QuantizedActivations(inputs).linear(weight.astype(np.float32))]

    session = sessions.create_session(build)
    return session.run(None, {"activations": activations.astype(np.float32)})[0]


@pytest.mark.parametrize("lacks_vnni", [False, True])
def test_a_product_keeps_all_8_bits_of_each_row_on_any_processor(lacks_vnni, monkeypatch):
    if lacks_vnni:
        monkeypatch.setattr(sessions, "signed_weights_overflow", lambda: True)
    rng = np.random.default_rng(0)
    activations = rng.integers(-127, 128, (20, 96))
    weight = rng.integers(-127, 128, (40, 96))
    for matrix in (activations, weight):
        matrix[:, 0] = 127  # integers that span the whole range are quantized exactly
        matrix[0] = 127  # the product of these two rows would overflow in 16 bits
    activations = activations * 2.0 ** np.arange(-10, 10)[:, None]
    activations[5] = 0
    assert (int8_linear(activations, weight) == activations @ weight.T).all()


def test_rotation_reduces_the_error_even_if_the_block_size_does_not_divide_the_width():
    activations, weight = np.random.default_rng(0).normal(size=(2, 40, 312))
    activations[:, 0] = 200
    exact = activations @ weight.T
    plain_error = abs(int8_linear(activations, weight) - exact).mean()
    rotated_error = abs(int8_linear(activations, weight, rotate=True) - exact).mean()
    assert rotated_error < 0.8 * plain_error
