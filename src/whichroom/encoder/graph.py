"""Write ONNX nodes as expressions."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

# The name of a value in the graph, a constant, or an optional input left out.
Operand: TypeAlias = "str | NDArray[Any] | np.generic | None"


class Graph:
    def __init__(self) -> None:
        self.model = helper.make_model(
            helper.make_graph([], "whichroom", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )
        self._graph = self.model.graph

    def input(self, name: str, dtype: DTypeLike, shape: list[int | str]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        """Add a node and return its output. `kind` may start with a domain: `com.microsoft.FastGelu`."""
        domain, _, kind = kind.rpartition(".")
        inputs = [self._name(operand) for operand in operands]
        output = f"{kind}_{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, np.array(shape, np.int64))

    def save(self, path: Path) -> None:
        path.write_bytes(self.model.SerializeToString())

    def _name(self, operand: Operand) -> str:
        if operand is None or isinstance(operand, str):
            return operand or ""
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(operand), name))
        return name
