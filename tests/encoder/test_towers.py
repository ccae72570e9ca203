import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tools.data import photos
from whichroom.arrays import unit
from whichroom.encoder.encoders import BASE, ENCODERS
from whichroom.encoder.graph_files import graph_file
from whichroom.encoder.image import graph_inputs, shared_runner, to_pixels
from whichroom.encoder.layers import Layers
from whichroom.encoder.quantised import quantise_weight
from whichroom.encoder.runtime import open_session
from whichroom.encoder.text import TextRunner
from whichroom.encoder.towers import vision_graph


@pytest.fixture(scope="module", params=list(ENCODERS))
def encoder(request):
    return ENCODERS[request.param]


@pytest.fixture(scope="module")
def reference(encoder):
    from transformers import AutoModel, AutoProcessor

    repository, revision = encoder.checkpoint.repository, encoder.checkpoint.revision
    return [kind.from_pretrained(repository, revision=revision) for kind in (AutoModel, AutoProcessor)]


@pytest.fixture(scope="module")
def float_vectors(encoder):
    session = open_session(vision_graph(Layers(encoder)).model.SerializeToString(), 2)
    return lambda pixels: session.run(["vector"], graph_inputs(pixels, encoder.grid))[0]


@pytest.fixture(scope="module")
def pixels(encoder, data):
    folders = ("home/test", "mall/test", "walks/nao-canteen", "walks/corridor")
    paths = [path for name in folders for path in photos(name)[3::40][:5]]
    return np.stack([to_pixels(Image.open(path).convert("RGB"), encoder.side) for path in paths])


def test_float_graph_matches_transformers(encoder, reference, float_vectors):
    model, processor = reference
    pictures = [Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 30).convert("RGB")]
    pictures.append(Image.fromarray(np.random.default_rng(0).integers(0, 255, (9, 12, 3), np.uint8)))
    expected = (
        model.vision_model(**processor(images=pictures, return_tensors="pt")).pooler_output.detach().numpy()
    )
    ours = float_vectors(np.stack([to_pixels(picture, encoder.side) for picture in pictures]))
    assert (ours * unit(expected)).sum(axis=1).min() > 0.9995


def test_text_graph_matches_transformers(encoder, reference):
    model, processor = reference
    ids = processor(text=["a café's tool crib."], padding="max_length", max_length=64, return_tensors="pt")
    expected = model.text_model(ids["input_ids"]).pooler_output.detach().numpy()[0]
    assert TextRunner(encoder).encode("A Café's tool crib.") @ unit(expected) > 0.99999


def test_int8_graph_matches_float(encoder, pixels, float_vectors):
    ours = np.stack([shared_runner(encoder).encode(picture).vector for picture in pixels])
    assert (ours * float_vectors(pixels)).sum(axis=1).mean() >= 0.99


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX2 is an x86 instruction set")
def test_int8_graph_matches_float_on_avx2_alone(encoder, pixels, float_vectors, require, tmp_path):
    require(shutil.which("qemu-x86_64"), "qemu-user, to emulate a processor without VNNI")
    # Emulation takes minutes for each of the larger encoder's pictures.
    chosen = pixels[[0, -1]] if encoder == BASE else pixels[:1]
    np.save(tmp_path / "pixels.npy", chosen)
    script = f"""
import numpy as np
from numpy._core._multiarray_umath import __cpu_features__ as features
from whichroom.encoder.image import graph_inputs
from whichroom.encoder.runtime import open_session
assert features["AVX2"] and not features["AVX512VNNI"]
session = open_session({str(graph_file(encoder))!r}, 2)
inputs = [graph_inputs([pixels], {encoder.grid}) for pixels in np.load("pixels.npy")]
np.save("vectors.npy", [session.run(["vector"], each)[0][0] for each in inputs])
"""
    subprocess.run(["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (np.load(tmp_path / "vectors.npy") * float_vectors(chosen)).sum(axis=1).mean() >= 0.99


@given(st.integers(0, 2**32), st.floats(-3, 3))
def test_quantised_pairs_cannot_saturate_16_bits(seed, shift):
    weight = np.random.default_rng(seed).normal(shift, 1, (16, 5)).astype(np.float32)
    levels, scale = quantise_weight(weight)
    assert 255 * np.abs(levels[0::2].astype(int) + levels[1::2]).max() < 2**15
    assert np.all(np.abs(levels * scale - weight) <= 0.501 * scale)
