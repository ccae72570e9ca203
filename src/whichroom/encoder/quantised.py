"""The matrix products in int8, arranged so that SigLIP's outliers cost no accuracy."""

import numpy as np
from numpy.typing import NDArray

from whichroom.arrays import Floats, read_arrays
from whichroom.encoder.encoders import Encoder
from whichroom.encoder.layers import Affine, Layers

STATISTICS = "activations.npz"
# GELU never goes below -0.17. With a token's peak scaled to at least 1, 37 levels cover that.
GELU_ZERO = 37


def quantise_weight(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Round each column to int8 so that no neighbouring pair of rows sums past 128.

    Without VNNI, x86 adds two uint8 × int8 products in 16 bits and saturates. 255 × 128 fits,
    so one graph gives the same integers on every processor.
    """
    pairs = np.abs(weight[0::2] + weight[1::2])
    scale = np.maximum(np.abs(weight).max(axis=0), pairs.max(axis=0)).clip(min=1e-12) / 127
    return np.rint(weight / scale).astype(np.int8), scale.astype(np.float32)


class Int8Layers(Layers):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        self._statistics = read_arrays(encoder.fitted(STATISTICS))

    def add_mlp(self, x: str, norm: str, name: str) -> str:
        if name not in self.encoder.float_layers:
            return super().add_mlp(x, norm, name)
        hidden = self.exact_linear(self.norm(x, self.read(norm)), self.read(f"{name}.fc1"))
        return self.graph.op("Add", x, self.exact_linear(self.gelu(hidden), self.read(f"{name}.fc2")))

    def linear(self, x: str, layer: Affine) -> str:
        weight, scale = quantise_weight(layer.weight)
        return self.graph.op("com.microsoft.DynamicQuantizeMatMul", x, weight, scale, None, layer.bias)

    def linear_after_gelu(self, x: str, layer: Affine) -> str:
        """Give each token its own scale: a few reach 1,800 here, against a typical 2 to 30."""
        op = self.graph.op
        peak = op("Max", op("ReduceMax", x, axes=[-1]), np.float32(1))
        step = np.float32(1 / (255 - GELU_ZERO))
        zero = np.uint8(GELU_ZERO)
        levels = op("QuantizeLinear", op("Mul", x, op("Reciprocal", peak)), step, zero)
        weight, scale = quantise_weight(layer.weight)
        product = op("com.microsoft.MatMulIntegerToFloat", levels, weight, step, scale, zero)
        return op("Add", op("Mul", product, peak), layer.bias)

    def linears_after_norm(self, x: str, norm: str, layers: list[Affine]) -> list[str]:
        """Centre and even out the channels inside the LayerNorm, and undo that in the weights."""
        centre, reach = self._statistics[norm]
        row_size = np.sqrt(sum((layer.weight**2).mean(axis=1) for layer in layers))
        spread = np.sqrt(reach / row_size)
        gain, offset = self.read(norm)
        x = self.norm(x, Affine(gain / spread, (offset - centre) / spread))
        return [
            self.linear(x, Affine(weight * spread[:, None], bias + centre @ weight))
            for weight, bias in layers
        ]
