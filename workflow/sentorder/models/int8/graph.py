"""Build an ONNX graph from Python expressions, and write it to a folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sentorder.support.storage import explain_write_errors

GRAPH_FILE = "graph.onnx"
WEIGHTS_FILE = "weights"
CONTRIB_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators
CONTRIB_OPERATORS = {"GroupQueryAttention", "MatMulIntegerToFloat", "QuickGelu", "RotaryEmbedding"}
OPSET = 20
IR_VERSION = 10
# A constant of at least this size goes to the weight file, aligned so that it can be memory-mapped.
PAGE_BYTES = 4096


@dataclass(frozen=True)
class Value:
    """A symbolic tensor in a graph. Its operators and methods add nodes to that graph."""

    graph: "GraphBuilder"
    name: str

    def __add__(self, other: Any) -> "Value":
        return self.graph.Add(self, other)

    def __sub__(self, other: Any) -> "Value":
        return self.graph.Sub(self, other)

    def __mul__(self, other: Any) -> "Value":
        return self.graph.Mul(self, other)

    def __truediv__(self, other: Any) -> "Value":
        return self.graph.Div(self, other)

    def __matmul__(self, other: Any) -> "Value":
        return self.graph.MatMul(self, other)

    def permute(self, *axes: int) -> "Value":
        return self.graph.Transpose(self, perm=axes)

    def reshape(self, *shape: int) -> "Value":
        """Reshape the tensor. As in ONNX, 0 keeps the size of an axis and -1 infers it."""
        return self.graph.Reshape(self, shape)

    def unsqueeze(self, *axes: int) -> "Value":
        return self.graph.Unsqueeze(self, axes)

    def sum(self, axis: int, keepdims: bool = False) -> "Value":
        return self.graph.ReduceSum(self, [axis], keepdims=int(keepdims))

    def clamp_min(self, minimum: float) -> "Value":
        return self.graph.Max(self, minimum)

    def cast(self, dtype: type) -> "Value":
        return self.graph.Cast(self, to=np.dtype(dtype))


class GraphBuilder:
    """A graph under construction. Each ONNX operator is a method: `graph.Softmax(value, axis=1)`.

    An operator's inputs may be `Value`s, arrays, numbers, or None to omit an optional input.
    Weights are written to `folder` as they are added, so a whole model need not be in memory.
    `unsigned_weights` asks for quantized weights in uint8, for CPUs on which int8 overflows.
    """

    def __init__(self, folder: Path, unsigned_weights: bool) -> None:
        import onnx  # slow to import, and not needed to run a cached graph

        self.onnx = onnx
        self.folder = folder
        self.unsigned_weights = unsigned_weights
        self.nodes: list[Any] = []
        self.inputs: list[Any] = []
        self.constants: dict[Any, Any] = {}

    def __getattr__(self, operator: str) -> Any:
        return partial(self.add_node, operator)

    def input(self, name: str, dtype: type, ndim: int) -> Value:
        """Declare an input of the graph, whose `ndim` axes may have any sizes."""
        shape = [None] * ndim
        value_info = self.onnx.helper.make_tensor_value_info(name, self.onnx_type(dtype), shape)
        self.inputs.append(value_info)
        return Value(self, name)

    def constant(self, array: np.ndarray) -> Value:
        """Add an array once, so that several nodes can share it."""
        return Value(self, self.input_name(array))

    def add_node(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        """Add a node with one output, and return that output."""
        (output,) = self.add_node_with_outputs(operator, 1, *inputs, **attributes)
        return output

    def add_node_with_outputs(
        self, operator: str, output_count: int, *inputs: Any, **attributes: Any
    ) -> list[Value]:
        """Add a node, and return its outputs."""
        input_names = [self.input_name(value) for value in inputs]
        output_names = [f"{operator}{len(self.nodes)}.{i}" for i in range(output_count)]
        if operator == "Cast":
            attributes["to"] = self.onnx_type(attributes["to"])
        domain = CONTRIB_DOMAIN if operator in CONTRIB_OPERATORS else ""
        node = self.onnx.helper.make_node(
            operator, input_names, output_names, domain=domain, **attributes
        )
        self.nodes.append(node)
        return [Value(self, name) for name in output_names]

    def input_name(self, value: Any) -> str:
        """Return the name of a node's input. An array or a number is first added as a constant."""
        if value is None:
            return ""
        if isinstance(value, Value):
            return value.name
        dtype = np.float32 if isinstance(value, float) else None
        array = np.asarray(value, dtype, order="C")
        name = f"constant{len(self.constants)}"
        if array.nbytes >= PAGE_BYTES:
            self.constants[name] = self.write_external_tensor(array, name)
            return name
        # Small constants are keyed by their contents, so that equal ones are stored once.
        contents = (array.dtype, array.shape, array.tobytes())
        tensor = self.onnx.numpy_helper.from_array(array, name)
        return self.constants.setdefault(contents, tensor).name

    def write_external_tensor(self, array: np.ndarray, name: str) -> Any:
        """Append an array to the weight file, and return a `TensorProto` that points to it."""
        path = self.folder / WEIGHTS_FILE
        with explain_write_errors(path), path.open("ab") as file:
            padding = -file.tell() % PAGE_BYTES
            file.write(bytes(padding))
            location = {"location": WEIGHTS_FILE, "offset": file.tell(), "length": array.nbytes}
            file.write(array.view(np.uint8).data)
        return self.onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=self.onnx_type(array.dtype),
            data_location=self.onnx.TensorProto.EXTERNAL,
            external_data=[{"key": key, "value": str(value)} for key, value in location.items()],
        )

    def onnx_type(self, dtype: Any) -> int:
        """Return ONNX's code for a NumPy dtype."""
        return self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))

    def write(self, build: Callable[["GraphBuilder"], Sequence[Value]]) -> None:
        """Call `build`, which adds the nodes and returns the outputs, and write the graph file."""
        helper = self.onnx.helper
        outputs = [helper.make_empty_tensor_value_info(value.name) for value in build(self)]
        constants = list(self.constants.values())
        model = helper.make_model(
            helper.make_graph(self.nodes, "sentorder", self.inputs, outputs, constants),
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIB_DOMAIN, 1)],
        )
        with explain_write_errors(self.folder / GRAPH_FILE):
            (self.folder / GRAPH_FILE).write_bytes(model.SerializeToString())
