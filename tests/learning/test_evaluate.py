import numpy as np
import pytest
from PIL import Image

from whichroom import Failure, Guess, Result
from whichroom.learning.evaluate import summarise
from whichroom.learning.metrics import calibration_error, wilson_interval


def test_metrics_by_hand():
    assert wilson_interval(0.9, 100) == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert calibration_error(np.array([1.0, 0.9, 0.6, 0.6]), np.array([1, 0, 1, 1], bool)) == pytest.approx(
        1.7 / 4
    )


def test_summary_by_hand():
    top = (Guess("a", 0.7), Guess("b", 0.3))
    sure, refused = Result("a", 0.7, None, top), Result("unknown", 0.6, None, top)
    summary = summarise([("a", sure), ("a", refused), ("b", sure), ("c", sure), ("a", Failure("x", "bad"))])
    assert (summary.top1, summary.top2, summary.answered_right, summary.refused) == (0.5, 0.75, 0.25, 0.25)
    assert summary.recall == {"a": 1, "b": 0, "c": 0}
    assert summary.second_confusion == {"b": {"b": 1}, "c": {"b": 1}}


def test_folders_as_people_name_them(labelled, run, tmp_path):
    plan = {"Living Room": ("home/train/living_room", 3), "livingroom": ("home/test/living_room", 2)}
    folder = labelled(
        tmp_path / "set", {**plan, "washroom": ("home/train/bathroom", 4), "Unknown": ("not-a-room", 2)}
    )
    [report] = run("evaluate", folder, "-e", "home", "--json", "-o", tmp_path / "matrix.png").records
    counts = {scene: sum(row.values()) for scene, row in report["confusion"].items()}
    assert counts == {"living_room": 5, "bathroom": 4, "unknown": 2}
    assert report["top1"] > 0.7 and Image.open(tmp_path / "matrix.png").width > 300
    assert "top-5" in run("evaluate", folder).stdout
    (folder / "washroom").rename(folder / "bathrom")
    assert "bathroom" in run("evaluate", folder, "-e", "home", status=2).stderr
    assert "one subfolder per scene" in run("evaluate", folder / "bathrom", status=2).stderr
