"""The layers in standard ONNX operators alone, for accelerators."""

import math

import numpy as np
from onnx import TensorProto

from whichroom.encoder import HEADS, WIDTH
from whichroom.encoder.layers import Affine, Layers


class PortableLayers(Layers):
    def attend(self, query: str, key: str, value: str) -> str:
        op, reshape = self.graph.op, self.graph.reshape
        orders = ((query, [0, 2, 1, 3]), (key, [0, 2, 3, 1]), (value, [0, 2, 1, 3]))
        query, key, value = (
            op("Transpose", reshape(x, 0, 0, HEADS, WIDTH // HEADS), perm=order) for x, order in orders
        )
        scores = op("Mul", op("MatMul", query, key), np.float32((WIDTH // HEADS) ** -0.5))
        return reshape(
            op("Transpose", op("MatMul", op("Softmax", scores, axis=-1), value), perm=[0, 2, 1, 3]),
            0,
            0,
            WIDTH,
        )

    def gelu(self, x: str) -> str:
        op = self.graph.op
        cubic = op("Add", x, op("Mul", op("Pow", x, np.float32(3)), np.float32(0.044715)))
        gate = op("Add", op("Tanh", op("Mul", cubic, np.float32(math.sqrt(2 / math.pi)))), np.float32(1))
        return op("Mul", op("Mul", x, np.float32(0.5)), gate)


class Float16Layers(PortableLayers):
    """Only the matrix products: the outliers' squares and cubes would overflow float16."""

    def linear(self, x: str, layer: Affine) -> str:
        half = Affine(layer.weight.astype(np.float16), layer.bias.astype(np.float16))
        product = self.exact_linear(self.graph.op("Cast", x, to=TensorProto.FLOAT16), half)
        return self.graph.op("Cast", product, to=TensorProto.FLOAT)
