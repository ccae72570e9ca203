"""SigLIP's two towers as ONNX graphs. After a change to them, raise `graph_files.GRAPH_VERSION`."""

import numpy as np
from onnx import TensorProto

from whichroom.encoder.encoders import PATCH
from whichroom.encoder.graph import Graph
from whichroom.encoder.layers import Affine, Layers

# The checkpoint takes pixels from -1 to 1.
MIDDLE_GREY = 127.5


def vision_graph(layers: Layers) -> Graph:
    """`image.graph_inputs` → unit `vector`s, and `tokens` from three depths side by side."""
    graph = layers.graph
    width = layers.encoder.width
    blocks = layers.blocks(_embed_patches(layers))
    tokens = layers.norm(blocks[-1], layers.read("post_layernorm"))
    plain = Affine(np.ones(width, np.float32), np.zeros(width, np.float32))
    earlier_tokens = [layers.norm(blocks[index], plain) for index in layers.encoder.edge_blocks]
    graph.output("tokens", graph.op("Concat", *earlier_tokens, tokens, axis=2))
    graph.output("vector", graph.reshape(_to_text_space(layers, _pool(layers, tokens)), -1, width))
    return graph


def patch_graph(layers: Layers) -> Graph:
    """Last-block `tokens` → unit `patches` in the text space: the pooling head, applied to each alone."""
    tokens = layers.graph.input("tokens", np.float32, ["patches", layers.encoder.width])
    _, _, value = _head_projections(layers)
    layers.graph.output("patches", _to_text_space(layers, layers.linear(tokens, value)))
    return layers.graph


def text_graph(layers: Layers, length: int) -> Graph:
    """`tokens` (texts, length, width), already looked up in the embedding table → unit `vector`s."""
    graph = layers.graph
    tokens = graph.input("tokens", np.float32, ["texts", length, layers.encoder.width])
    placed = graph.op("Add", tokens, layers.weights["embeddings.position_embedding.weight"])
    last_token = graph.op("Gather", layers.blocks(placed)[-1], np.int64(-1), axis=1)
    normalised = layers.norm(last_token, layers.read("final_layer_norm"))
    graph.output("vector", layers.unit(layers.linear(normalised, layers.read("head"))))
    return graph


def _embed_patches(layers: Layers) -> str:
    graph = layers.graph
    weights = layers.weights
    tiles = graph.input("tiles", np.uint8, ["pictures", "patches", PATCH * PATCH * 3])
    places = graph.input("places", np.int64, ["patches"])
    kernel = weights["embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0)
    biases = weights["embeddings.patch_embedding.bias"] + weights["embeddings.position_embedding.weight"]
    centred = graph.op("Sub", graph.op("Cast", tiles, to=TensorProto.FLOAT), np.float32(MIDDLE_GREY))
    product = graph.op("MatMul", centred, kernel.reshape(-1, layers.encoder.width) / MIDDLE_GREY)
    return graph.op("Add", product, graph.op("Gather", biases, places))


def _head_projections(layers: Layers) -> list[Affine]:
    """The query, the key and the value."""
    weights = np.split(layers.weights["head.attention.in_proj_weight"], 3)
    biases = np.split(layers.weights["head.attention.in_proj_bias"], 3)
    return [Affine(weight.T, bias) for weight, bias in zip(weights, biases, strict=True)]


def _pool(layers: Layers, tokens: str) -> str:
    """Attention pooling. The query is constant, so pool first, and project one token for each head."""
    graph = layers.graph
    width = layers.encoder.width
    heads = layers.encoder.heads
    head_width = width // heads
    query, key, value = _head_projections(layers)
    probe = layers.weights["head.probe"].ravel() @ query.weight + query.bias
    scorer = (key.weight * probe).reshape(width, heads, head_width).sum(axis=2) / head_width**0.5
    scores = graph.op("Transpose", graph.op("MatMul", tokens, scorer), perm=[0, 2, 1])
    pooled = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), tokens)
    per_head = value.weight.reshape(width, heads, head_width).transpose(1, 0, 2)
    values = graph.op("MatMul", graph.reshape(pooled, -1, heads, 1, width), per_head)
    return graph.op("Add", graph.reshape(values, -1, 1, width), value.bias)


def _to_text_space(layers: Layers, values: str) -> str:
    x = layers.linear(values, layers.read("head.attention.out_proj"))
    return layers.unit(layers.add_mlp(x, "head.layernorm", "head.mlp"))
