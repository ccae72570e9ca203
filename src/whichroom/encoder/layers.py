"""A transformer's layers in float32. `quantised.py` overrides the matrix products."""

from typing import NamedTuple

from whichroom.arrays import Floats
from whichroom.encoder.encoders import Encoder
from whichroom.encoder.graph import Graph
from whichroom.encoder.weights import Tower, Weights


class Affine(NamedTuple):
    """x @ weight + bias; for a LayerNorm, x * weight + bias."""

    weight: Floats
    bias: Floats


class Layers:
    """Each method adds a layer of one tower to `graph`, and returns the name of its output."""

    def __init__(self, encoder: Encoder, tower: Tower = "vision") -> None:
        self.encoder = encoder
        self.weights = Weights(encoder.checkpoint, tower)
        self.graph = Graph()

    def read(self, name: str) -> Affine:
        return Affine(self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"])

    def norm(self, x: str, affine: Affine) -> str:
        return self.graph.op("LayerNormalization", x, *affine, epsilon=1e-6)

    def exact_linear(self, x: str, layer: Affine) -> str:
        return self.graph.op("Add", self.graph.op("MatMul", x, layer.weight), layer.bias)

    def linear(self, x: str, layer: Affine) -> str:
        return self.exact_linear(x, layer)

    def linear_after_gelu(self, x: str, layer: Affine) -> str:
        return self.linear(x, layer)

    def linears_after_norm(self, x: str, norm: str, layers: list[Affine]) -> list[str]:
        x = self.norm(x, self.read(norm))
        return [self.linear(x, layer) for layer in layers]

    def attend(self, query: str, key: str, value: str) -> str:
        return self.graph.op(
            "com.microsoft.MultiHeadAttention", query, key, value, num_heads=self.encoder.heads
        )

    def gelu(self, x: str) -> str:
        return self.graph.op("com.microsoft.FastGelu", x)

    def add_attention(self, x: str, norm: str, name: str) -> str:
        projections = [self.read(f"{name}.{part}_proj") for part in "qkv"]
        query_key_value = self.linears_after_norm(x, norm, projections)
        mixed = self.attend(*query_key_value)
        return self.graph.op("Add", x, self.linear(mixed, self.read(f"{name}.out_proj")))

    def add_mlp(self, x: str, norm: str, name: str) -> str:
        [hidden] = self.linears_after_norm(x, norm, [self.read(f"{name}.fc1")])
        hidden = self.gelu(hidden)
        return self.graph.op("Add", x, self.linear_after_gelu(hidden, self.read(f"{name}.fc2")))

    def blocks(self, x: str) -> list[str]:
        """The output of each block."""
        outputs = []
        for index in range(self.encoder.blocks):
            block = f"encoder.layers.{index}"
            x = self.add_attention(x, f"{block}.layer_norm1", f"{block}.self_attn")
            x = self.add_mlp(x, f"{block}.layer_norm2", f"{block}.mlp")
            outputs.append(x)
        return outputs

    def unit(self, x: str) -> str:
        return self.graph.op("Div", x, self.graph.op("ReduceL2", x, axes=[-1]))
