"""The layers in standard ONNX operators alone, for accelerators."""

import math

import numpy as np
from onnx import TensorProto

from whichroom.encoder.layers import Affine, Layers


class PortableLayers(Layers):
    def attend(self, query: str, key: str, value: str) -> str:
        op = self.graph.op
        head_width = self.encoder.width // self.encoder.heads

        def by_head(x: str, order: list[int]) -> str:
            return op("Transpose", self.graph.reshape(x, 0, 0, self.encoder.heads, head_width), perm=order)

        products = op("MatMul", by_head(query, [0, 2, 1, 3]), by_head(key, [0, 2, 3, 1]))
        shares = op("Softmax", op("Mul", products, np.float32(head_width**-0.5)), axis=-1)
        mixed = op("MatMul", shares, by_head(value, [0, 2, 1, 3]))
        return self.graph.reshape(op("Transpose", mixed, perm=[0, 2, 1, 3]), 0, 0, self.encoder.width)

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
