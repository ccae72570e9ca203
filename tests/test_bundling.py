import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tools.data import ROOT, photos
from whichroom import ModelError, Recognizer, bundle, teach
from whichroom.encoder.encoders import BASE
from whichroom.encoder.graph_files import graph_file
from whichroom.encoder.image import graph_inputs
from whichroom.formats.container import read_container, write_container
from whichroom.recognizer import engine_of


def test_a_bundle_runs_with_no_network_and_no_cache(labelled, without_network, run, tmp_path):
    teach(labelled(tmp_path / "rooms", {"Anna's room": ("home/train/bedroom", 5)}), tmp_path / "model")
    (tmp_path / "own.toml").write_text('extends = "home"\nscenes = ["tool crib"]')
    site = {
        "type": "Feature",
        "properties": {"environment": "own.toml"},
        "geometry": {"type": "Point", "coordinates": [2, 1]},
    }
    (tmp_path / "sites.json").write_text(json.dumps(site))
    choices = ["--model", tmp_path / "model", "--sites", tmp_path / "sites.json", "--words", "headboard"]
    run("bundle", "-o", packed := tmp_path / "robot.bundle", *choices)
    call = [
        "classify",
        *photos("home/train/bedroom")[:2],
        "--objects",
        "--json",
        "--top",
        "20",
        "--gps",
        "1,2",
    ]
    offline = [*without_network, sys.executable, "-m", "whichroom", *call, "--bundle", packed]
    output = subprocess.check_output(offline, env={**os.environ, "WHICHROOM_CACHE": str(tmp_path / "cache")})
    records = list(map(json.loads, output.splitlines()))
    assert records == run(*call, *choices).records and (records[0]["scene"], records[0]["environment"]) == (
        "Anna's room",
        "own",
    )
    assert 80e6 < packed.stat().st_size < 110e6 and not (tmp_path / "cache").exists()


def test_damage_and_mix_ups_are_named(tmp_path):
    bundle(Recognizer("mall"), packed := tmp_path / "mall.bundle")
    assert (
        "bakery" in Recognizer(model=packed).scenes
        and "bakery" not in Recognizer("home", bundle=packed).scenes
    )
    with pytest.raises(ModelError, match="model, not a bundle"):
        Recognizer(bundle=ROOT / "tests/stored/version-1.model")
    with packed.open("r+b") as file:
        file.seek(50_000_000)
        file.write(b"damage")
    with pytest.raises(ModelError, match="checksum"):
        Recognizer(bundle=packed)


def test_a_version_1_bundle_still_runs(kitchen, without_network, run, tmp_path):
    """The sample is stored without its 100 MB of graphs, so it gets today's under version 1's names."""
    fields, arrays = read_container(ROOT / "tests/stored/version-1.bundle", "bundle", 1)
    arrays |= {f"graph.{part}": np.fromfile(graph_file(BASE, part), np.uint8) for part in ("vision", "patch")}
    write_container(packed := tmp_path / "old.bundle", "bundle", 1, fields, arrays)
    call = ["classify", kitchen, "--objects", "--json", "--gps", "1,2", "--bundle", packed]
    offline = [*without_network, sys.executable, "-m", "whichroom", *call]
    record = json.loads(
        subprocess.check_output(offline, env={**os.environ, "WHICHROOM_CACHE": str(tmp_path / "none")})
    )
    assert record["scene"] == "kitchen" and record["objects"] and not (tmp_path / "none").exists()
    assert {guess["scene"] for guess in record["top"]} == {"kitchen", "tool crib", "blue", "red"}
    # Version 1's own graphs take these, so today's code must go on giving them.
    inputs = graph_inputs([np.zeros((32, 32, 3), np.uint8)], BASE.grid)
    assert {name: (each.dtype.name, each.shape) for name, each in inputs.items()} == {
        "tiles": ("uint8", (1, 4, 768)),
        "places": ("int64", (4,)),
    }


@pytest.mark.parametrize(("version", "preset", "rotate"), [(1, "balanced", None), (2, "accurate", 180)])
def test_a_stored_bundle_opens_whole(version, preset, rotate):
    recognizer = Recognizer(bundle=ROOT / f"tests/stored/version-{version}.bundle", gps="1,2")
    assert recognizer.scenes == ["kitchen", "tool crib", "blue", "red"]
    setup = engine_of(recognizer).setup
    assert (setup.parser.words[-1], setup.preset, setup.rotate) == ("headboard", preset, rotate)


def test_a_bundle_keeps_every_option_and_many_sites(run, tmp_path):
    sites = [
        {
            "type": "Feature",
            "properties": {"environment": "mall"},
            "geometry": {"type": "Point", "coordinates": [index / 1000, 1]},
        }
        for index in range(50_000)
    ]
    (tmp_path / "sites.json").write_text(json.dumps({"features": sites}))
    options = "--sites", tmp_path / "sites.json", "--preset", "fast", "--rotate", 90, "--no-rerank"
    run("bundle", "-o", packed := tmp_path / "b", *options)
    recognizer = Recognizer(bundle=packed, gps="1,49.999")
    assert "bakery" in recognizer.scenes and "bedroom" not in recognizer.scenes
    setup = engine_of(recognizer).setup
    assert (setup.preset, setup.rotate, setup.rerank) == ("fast", 90, False)
    assert engine_of(Recognizer(bundle=packed, preset="accurate")).setup.preset == "accurate"
