import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tools.data import ROOT, photos
from whichroom import ModelError, Recognizer, bundle, teach
from whichroom.encoder.image import graph_inputs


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


def test_a_version_1_bundle_still_opens():
    """Stored without its encoder, which would be 100 MB."""
    recognizer = Recognizer(bundle=ROOT / "tests/stored/version-1.bundle", gps="1,2")
    assert (
        recognizer.scenes == ["kitchen", "tool crib", "blue", "red"]
        and recognizer.parser.words[-1] == "headboard"
    )
    assert list(graph_inputs([np.zeros((32, 32, 3), np.uint8)])) == ["tiles", "places"]
