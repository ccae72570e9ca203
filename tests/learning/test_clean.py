import shutil
from pathlib import Path

from PIL import Image, ImageFilter

from tools.data import photos
from whichroom import teach


def test_each_fault_is_found_and_no_file_changes(labelled, run, kitchen, tmp_path):
    folder = labelled(
        tmp_path / "rooms", {name: (f"home/train/{name}", 12) for name in ("kitchen", "bedroom")}
    )
    shutil.copyfile(photos("home/test/bedroom")[0], folder / "kitchen/<b>wrong.jpg")
    shutil.copyfile(photos("not-a-room")[2], folder / "kitchen/street.jpg")
    Image.open(kitchen).resize((230, 230)).save(folder / "bedroom/copy.jpg")
    Image.open(kitchen).filter(ImageFilter.GaussianBlur(8)).save(folder / "kitchen/blur.jpg")
    Image.new("RGB", (99, 99)).save(folder / "kitchen/black.png")
    (folder / "kitchen/broken.jpg").write_text("words")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    records = run("clean", folder, "--json", "-o", tmp_path / "sheet.html").records
    found = {Path(record["source"]).stem: record["kind"] for record in records}
    expected = {"<b>wrong": "mislabelled", "street": "irrelevant", "copy": "duplicate"}
    assert (
        found.items() >= (expected | dict.fromkeys(["blur", "black", "broken"], "unusable")).items()
        and len(found) <= 8
    )
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before
    sheet = (tmp_path / "sheet.html").read_text()
    assert "&lt;b&gt;wrong" in sheet and sheet.count("<img") == len(found) - 1
    assert sum(teach(folder, tmp_path / "m", clean=True).pictures.values()) == len(before) - len(found)
