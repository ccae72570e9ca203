import csv
import io
import json
import shutil

import pytest
from PIL import Image


def test_json_follows_the_contract(run, kitchen):
    good, bad, piped = run(
        "classify",
        kitchen,
        "gone.jpg",
        "-",
        "-e",
        "home",
        "--json",
        "--top",
        3,
        input=kitchen.read_bytes(),
        status=1,
    ).records
    assert (good["source"], good["scene"], good["environment"]) == (str(kitchen), "kitchen", "home")
    assert good["top"][0] == {"scene": "kitchen", "probability": good["confidence"]} and len(good["top"]) == 3
    assert bad.keys() == {"source", "error"}
    assert piped == {**good, "source": "-"}


def test_file_names_stay_text(run, kitchen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = '=1+1,"\x1b[2J.jpg'
    shutil.copy(kitchen, name)
    [row] = csv.DictReader(io.StringIO(run("classify", name, "--csv", "--top", 2, color=True).stdout))
    assert (row["source"], row["scene"], row["scene_1"]) == (f"'{name}", "kitchen", "kitchen")
    assert "\x1b" not in run("classify", name, color=True).stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-e", "hom"], "home"),
        (["--scenes", "kichen"], "kitchen"),
        (["--gps", "1,2"], "sites"),
        (["--words", "mine.txt"], "not as a file"),
        (["--rotate", "45"], "270"),
        (["--json", "--csv"], "one of"),
        (["--top", "0"], "range"),
        ([], "no photos"),
    ],
)
def test_a_wrong_call_exits_2(run, options, cause, tmp_path):
    assert cause in run("classify", tmp_path, *options, status=2).stderr


def test_scenes(run):
    assert len(run("scenes", "--json").records) == 9
    assert "washroom" in run("scenes", "-e", "home").stdout


def test_a_spreadsheet_keeps_its_accents_and_columns(run, kitchen, tmp_path):
    site = {
        "type": "Feature",
        "properties": {"environment": "airport"},
        "geometry": {"type": "Point", "coordinates": [2, 1]},
    }
    (tmp_path / "sites.json").write_text(json.dumps(site))
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (1.0, 0.0, 0.0), 3: "E", 4: (2.0, 0.0, 0.0)}
    Image.open(kitchen).save(tmp_path / "Küche.jpg", exif=exif)
    options = "-e", "home", "--sites", tmp_path / "sites.json", "--top", 20, "--objects"
    run("classify", tmp_path / "Küche.jpg", kitchen, *options, "-o", tmp_path / "rooms.csv")
    text = (tmp_path / "rooms.csv").read_text("utf-8")
    airport, home = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert text[0] == "\ufeff" and airport["source"].endswith("Küche.jpg")
    assert (
        airport["scene_11"] == "" and "stove" in airport["objects"] and home["scene_15"] and home["objects"]
    )
