import json
import subprocess
import sys

import pytest
import timm
import torch

from whichroom import Recipe, Recognizer, evaluate, finetune
from whichroom.learning.cnn.networks import layers_of
from whichroom.learning.cnn.training import Trainer
from whichroom.learning.recipe import ARCHITECTURES

TINY = Recipe("resnet18", epochs=2, frozen=9, size=96, batch=8)
# The input, then a VGG's convolutions and pools, or the others' stem and blocks.
LAYERS = {"vgg16": 1 + 18, "vgg19": 1 + 21, "resnet18": 1 + 9, "resnet50": 1 + 17, "inception_v3": 1 + 18}
ROOMS = ("bedroom", "kitchen", "staircase")


@pytest.fixture
def folder(labelled, tmp_path):
    return labelled(tmp_path / "rooms", {name: (f"home/train/{name}", 15) for name in ROOMS})


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_layers_are_the_whole_backbone(architecture):
    model = timm.create_model(ARCHITECTURES[architecture][0]).eval()
    normalise, *layers = layers_of(model)
    x = normalise(torch.randint(255, (1, 80, 80, 3)))
    torch.testing.assert_close(torch.nn.Sequential(*layers)(x), model.forward_features(x))
    assert 1 + len(layers) == LAYERS[architecture]


@pytest.mark.parametrize("head", ["linear", "ecoc-regression"])
def test_a_real_run_exports_a_model_that_needs_no_torch(head, folder, run, kitchen, tmp_path):
    options = ["--arch", "resnet18", "--epochs", 1, "--frozen", 9, "--size", 96, "--batch", 8, "--head", head]
    run("finetune", folder, "-o", model := tmp_path / "m", *options)
    assert evaluate(Recognizer(model=model), folder).top1 > 0.8
    script = "import sys; sys.modules['torch'] = None; from whichroom.cli import main; main()"
    without_torch = [sys.executable, "-c", script]
    assert (
        json.loads(
            subprocess.check_output([*without_torch, "classify", kitchen, "--model", model, "--json"])
        )["scene"]
        == "kitchen"
    )
    refused = subprocess.run(
        [*without_torch, "finetune", folder, "-o", model], capture_output=True, text=True
    )
    assert refused.returncode == 2 and ".[finetune]" in refused.stderr


def test_a_resumed_run_ends_where_a_whole_one_does(folder, kitchen, tmp_path, monkeypatch):
    finetune(folder, tmp_path / "whole", TINY)
    steps, step = [], Trainer._step

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 7:
            raise KeyboardInterrupt
        step(*arguments)

    monkeypatch.setattr(Trainer, "_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        finetune(folder, tmp_path / "resumed", TINY)
    finetune(folder, tmp_path / "resumed", TINY)
    assert len(steps) == 7 + 5 and not list(tmp_path.glob("*.checkpoint"))
    whole, resumed = (Recognizer(model=tmp_path / name).classify(kitchen) for name in ("whole", "resumed"))
    assert resumed.confidence == pytest.approx(whole.confidence, abs=1e-5)


def test_places365_categories_merge(labelled, tmp_path):
    plan = {
        "b/bedroom": "bedroom",
        "b/bedchamber": "bedroom",
        "g/garage/indoor": "kitchen",
        "b/beach": "kitchen",
        "b/bar": "kitchen",
    }
    folder = labelled(
        tmp_path / "places", {name: (f"home/train/{source}", 3) for name, source in plan.items()}
    )
    assert finetune(folder, tmp_path / "m", TINY, environment="home").pictures == {"bedroom": 6, "garage": 3}
