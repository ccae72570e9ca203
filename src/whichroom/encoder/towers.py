"""SigLIP's two towers as ONNX graphs."""

import numpy as np

from whichroom.encoder import HEADS, PATCH, TEXT_TOKENS, WIDTH
from whichroom.encoder.graph import Graph
from whichroom.encoder.layers import Affine, Layers

HEAD_WIDTH = WIDTH // HEADS
# These blocks still know where edges are, which the last one has mostly given up.
TAPS = (4, 7)


def vision_graph(layers: Layers) -> Graph:
    """`image.graph_inputs` → unit `vector`s, and `tokens` from three depths side by side."""
    graph = layers.graph
    blocks = layers.blocks(_embed_patches(layers))
    tokens = layers.norm(blocks[-1], layers.read("post_layernorm"))
    plain = Affine(np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32))
    graph.output(
        "tokens", graph.op("Concat", *(layers.norm(blocks[tap], plain) for tap in TAPS), tokens, axis=2)
    )
    graph.output("vector", graph.reshape(_to_text_space(layers, _pool(layers, tokens)), -1, WIDTH))
    return graph


def patch_graph(layers: Layers) -> Graph:
    """Last-block `tokens` → unit `patches` in the text space: the pooling head, applied to each alone."""
    tokens = layers.graph.input("tokens", np.float32, ["patches", WIDTH])
    values = layers.linear(tokens, _head_projections(layers)[2])
    layers.graph.output("patches", _to_text_space(layers, values))
    return layers.graph


def text_graph(layers: Layers) -> Graph:
    """`tokens` (texts, 64, 768), already looked up in the embedding table → unit `vector`s."""
    graph = layers.graph
    x = graph.input("tokens", np.float32, ["texts", TEXT_TOKENS, WIDTH])
    x = layers.blocks(graph.op("Add", x, layers.weights["embeddings.position_embedding.weight"]))[-1]
    last = layers.norm(graph.op("Gather", x, np.int64(-1), axis=1), layers.read("final_layer_norm"))
    graph.output("vector", layers.unit(layers.linear(last, layers.read("head"))))
    return graph


def _embed_patches(layers: Layers) -> str:
    graph, weights = layers.graph, layers.weights
    tiles = graph.op("Cast", graph.input("tiles", np.uint8, ["pictures", "patches", PATCH * PATCH * 3]), to=1)
    kernel = weights["embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0).reshape(-1, WIDTH)
    biases = weights["embeddings.patch_embedding.bias"] + weights["embeddings.position_embedding.weight"]
    product = graph.op("MatMul", graph.op("Sub", tiles, np.float32(127.5)), kernel / 127.5)
    return graph.op("Add", product, graph.op("Gather", biases, graph.input("places", np.int64, ["patches"])))


def _head_projections(layers: Layers) -> list[Affine]:
    weights = np.split(layers.weights["head.attention.in_proj_weight"], 3)
    biases = np.split(layers.weights["head.attention.in_proj_bias"], 3)
    return [Affine(weight.T, bias) for weight, bias in zip(weights, biases, strict=True)]


def _pool(layers: Layers, tokens: str) -> str:
    """Attention pooling. The query is constant, so pool first and project 12 tokens, not 196."""
    graph = layers.graph
    query, key, value = _head_projections(layers)
    probe = layers.weights["head.probe"].ravel() @ query.weight + query.bias
    scorer = (key.weight * probe).reshape(WIDTH, HEADS, HEAD_WIDTH).sum(axis=2) / HEAD_WIDTH**0.5
    scores = graph.op("Transpose", graph.op("MatMul", tokens, scorer), perm=[0, 2, 1])
    pooled = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), tokens)
    per_head = value.weight.reshape(WIDTH, HEADS, HEAD_WIDTH).transpose(1, 0, 2)
    values = graph.op("MatMul", graph.reshape(pooled, -1, HEADS, 1, WIDTH), per_head)
    return graph.op("Add", graph.reshape(values, -1, 1, WIDTH), value.bias)


def _to_text_space(layers: Layers, values: str) -> str:
    x = layers.linear(values, layers.read("head.attention.out_proj"))
    return layers.unit(layers.add_mlp(x, "head.layernorm", "head.mlp"))
