"""An ONNX graph, written as Python expressions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sentorder.support.storage import writing

GRAPH_FILE, WEIGHTS_FILE = "graph.onnx", "weights"
VENDOR, OPSET, IR_VERSION = "com.microsoft", 20, 10
PAGE = 4096  # in bytes. A constant of this size goes to the file of weights, which is mapped


@dataclass(frozen=True)
class Value:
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
        """0 keeps an axis as it is."""
        return self.graph.Reshape(self, shape)

    def unsqueeze(self, *axes: int) -> "Value":
        return self.graph.Unsqueeze(self, axes)

    def sum(self, axis: int, keep: bool = False) -> "Value":
        return self.graph.ReduceSum(self, [axis], keepdims=int(keep))

    def at_least(self, least: float) -> "Value":
        return self.graph.Max(self, least)

    def cast(self, dtype: type) -> "Value":
        return self.graph.Cast(self, to=np.dtype(dtype))


class GraphBuilder:
    """Each of ONNX's operators is a method: `graph.Softmax(value, axis=1)`.

    Weights go to disk as they come, so a model is never in memory whole.
    """

    def __init__(self, folder: Path, wants_unsigned: bool) -> None:
        import onnx  # slow to import, and a kept graph has no use for it

        self.onnx, self.folder, self.wants_unsigned = onnx, folder, wants_unsigned
        self.nodes: list[Any] = []
        self.inputs: list[Any] = []
        self.constants: dict[Any, Any] = {}

    def __getattr__(self, operator: str) -> Any:
        return partial(self.apply, operator)

    def apply(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        names, output = list(map(self.name_of, inputs)), f"{operator}{len(self.nodes)}"
        if operator == "Cast":
            attributes["to"] = self.type_of(attributes["to"])
        domain = VENDOR if operator == "MatMulIntegerToFloat" else ""
        node = self.onnx.helper.make_node(operator, names, [output], domain=domain, **attributes)
        self.nodes.append(node)
        return Value(self, output)

    def name_of(self, value: Any) -> str:
        if value is None or isinstance(value, Value):
            return value.name if value else ""
        array = np.asarray(value, np.float32 if isinstance(value, float) else None, order="C")
        name = f"constant{len(self.constants)}"
        if array.nbytes >= PAGE:
            return self.constants.setdefault(name, self.stored(array, name)).name
        small = self.onnx.numpy_helper.from_array(array, name)
        return self.constants.setdefault((array.dtype, array.shape, array.tobytes()), small).name

    def stored(self, array: np.ndarray, name: str) -> Any:
        with writing(path := self.folder / WEIGHTS_FILE), path.open("ab") as file:
            file.write(bytes(-file.tell() % PAGE))
            place = {"location": WEIGHTS_FILE, "offset": file.tell(), "length": array.nbytes}
            file.write(array.view(np.uint8).data)
        return self.onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=self.type_of(array.dtype),
            data_location=self.onnx.TensorProto.EXTERNAL,
            external_data=[{"key": key, "value": str(value)} for key, value in place.items()],
        )

    def type_of(self, dtype: Any) -> int:
        return self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))

    def input(self, name: str, dtype: type, axes: int) -> Value:
        shape = [None] * axes
        self.inputs.append(
            self.onnx.helper.make_tensor_value_info(name, self.type_of(dtype), shape)
        )
        return Value(self, name)

    def write(self, build: Callable[["GraphBuilder"], Sequence[Value]]) -> None:
        helper = self.onnx.helper
        results = [helper.make_empty_tensor_value_info(value.name) for value in build(self)]
        constants = list(self.constants.values())
        model = helper.make_model(
            helper.make_graph(self.nodes, "sentorder", self.inputs, results, constants),
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(VENDOR, 1)],
        )
        with writing(self.folder / GRAPH_FILE):
            (self.folder / GRAPH_FILE).write_bytes(model.SerializeToString())
