"""An ONNX graph, written as Python expressions and compiled in memory."""

import threading
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

VENDOR, OPSET, IR_VERSION = "com.microsoft", 20, 10
SETTING_UP = threading.Lock()
FATAL = 4  # a lesser error is raised, so it need not be printed too


@dataclass(frozen=True)
class Value:
    graph: "Graph"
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
        return self.graph.Cast(self, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


class Graph:
    """Each of ONNX's operators is a method: `graph.Softmax(value, axis=1)`."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.inputs: list[Any] = []
        self.constants: list[Any] = []

    def __getattr__(self, operator: str) -> Any:
        return partial(self.apply, operator)

    def apply(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        names, output = list(map(self.name_of, inputs)), f"{operator}{len(self.nodes)}"
        domain = VENDOR if operator == "MatMulIntegerToFloat" else ""
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return Value(self, output)

    def name_of(self, value: Any) -> str:
        if value is None or isinstance(value, Value):
            return value.name if value else ""
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def input(self, name: str, dtype: type, axes: int) -> Value:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.inputs.append(helper.make_tensor_value_info(name, kind, [None] * axes))
        return Value(self, name)

    def compile(self, *outputs: Value) -> onnxruntime.InferenceSession:
        """A session has one thread, since documents share cores better than operations do."""
        results = [helper.make_empty_tensor_value_info(value.name) for value in outputs]
        model = helper.make_model(
            helper.make_graph(self.nodes, "sentorder", self.inputs, results, self.constants),
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(VENDOR, 1)],
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, FATAL
        options.enable_mem_pattern = False  # shapes seldom repeat
        options.add_session_config_entry("session.use_env_allocators", "1")
        with SETTING_UP:
            set_up()
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
        )


@cache
def set_up() -> None:
    """All sessions share one pool of memory. Fresh pages would cost more than the arithmetic."""
    onnxruntime.disable_telemetry_events()  # for a program that imported it before sentorder
    pool = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", pool, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))
