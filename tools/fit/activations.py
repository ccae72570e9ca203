"""Measure each LayerNorm's channels on training photos, for the int8 graph. Uses no labels."""

import random

import numpy as np
from PIL import Image

from tools.data import PHOTO_SETS, photos
from whichroom.encoder.image import graph_inputs, to_pixels
from whichroom.encoder.layers import Layers
from whichroom.encoder.quantised import STATISTICS
from whichroom.encoder.runtime import open_session
from whichroom.encoder.towers import vision_graph


class Probed(Layers):
    def linears_after_norm(self, x, norm, layers):
        self.graph.output(norm, self.norm(x, self.read(norm)))
        return super().linears_after_norm(x, norm, layers)


def fit(encoder, sparing):
    session = open_session(vision_graph(Probed(encoder)).model.SerializeToString(), 2)
    norms = [output.name for output in session.get_outputs() if "norm" in output.name]
    draw = random.Random(0)
    paths = [path for name in (*PHOTO_SETS, "doors") for path in draw.sample(photos(f"{name}/train"), 16)]
    pixels = [to_pixels(Image.open(path).convert("RGB"), encoder.side) for path in paths]
    statistics = {}
    for norm, values in zip(norms, session.run(norms, graph_inputs(pixels, encoder.grid)), strict=True):
        values = values.reshape(-1, encoder.width)
        centre = values.mean(axis=0)
        statistics[norm] = np.stack([centre, np.abs(values - centre).max(axis=0)]).astype(np.float16)
    np.savez(encoder.fitted(STATISTICS), **statistics)
