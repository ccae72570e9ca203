import hashlib

import onnx
import pytest

from whichroom.encoder.cache import cache_folder
from whichroom.encoder.encoders import BASE, ENCODERS
from whichroom.encoder.graph_files import GRAPH_VERSION, graph_file, graph_id


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """In a new cache that holds only the weights."""
    [weights] = graph_file(BASE).parent.glob("*.vision.safetensors")
    monkeypatch.setenv("WHICHROOM_CACHE", str(tmp_path))
    folder = cache_folder() / BASE.checkpoint.cache_name
    folder.mkdir()
    (folder / weights.name).symlink_to(weights)
    return folder


def test_the_graphs_change_only_with_their_version(folder):
    """If this fails, raise GRAPH_VERSION, so that nobody's cache keeps the old graph."""
    digest = hashlib.sha256()
    for part in ("vision", "patch"):
        for node in onnx.load(graph_file(BASE, part)).graph.node:
            digest.update(
                repr((node.op_type, list(node.input), [each.name for each in node.attribute])).encode()
            )
    assert (GRAPH_VERSION, digest.hexdigest()[:12]) == (1, "6ffc20aee745")


def test_a_new_graph_clears_the_stale_ones_away(folder):
    stale = [folder / "00000000.vision-int8-0123456789.onnx", folder / "tensorrt-0123456789-0/engine"]
    current = folder / f"00000000.vision-float16-{graph_id(BASE)}.onnx"
    for path in (*stale, current):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    graph_file(BASE, "patch")
    assert not any(path.exists() for path in stale)
    assert current.exists() and list(folder.glob("*.vision.safetensors"))


@pytest.mark.parametrize("encoder", ENCODERS.values(), ids=ENCODERS)
def test_every_encoder_has_every_fitted_file(encoder):
    names = [{path.name for path in each.fitted("").iterdir()} for each in (encoder, BASE)]
    assert names[0] == names[1]
