"""Small, large and awkward jobs, as users run them."""

import itertools
import os
import tempfile
from pathlib import Path
from statistics import median
from unittest import mock

from PIL import Image

from benchmarks.common import seconds, table, whole_process
from tests.recordings import write_bag, write_video
from tools.data import photos, walk_pictures
from whichroom import Recognizer
from whichroom.taxonomy.vocabulary import vocabulary


def jobs(folder):
    photo = photos("home/test")[0]
    yield "`classify`, one photo (target: about 1 s, 500 MB)", ["classify", photo, "-e", "home"]
    yield "`classify --objects`, one photo", ["classify", photo, "--objects"]
    large = Image.open(photo).resize((8000, 6000))
    large.save(folder / "large.jpg", quality=92)
    yield "`classify`, one 48-megapixel JPEG", ["classify", folder / "large.jpg"]
    yield "`classify`, twenty of them", ["classify", *[folder / "large.jpg"] * 20]
    pairs = itertools.product(vocabulary().words[:200], ("depot", "museum", "factory", "archive", "showroom"))
    (folder / "scenes.txt").write_text("\n".join(f"the {kind} of each {word}" for word, kind in pairs))
    yield (
        "`classify`, 1,000 scenes in the user's own words",
        ["classify", photo, "--scenes", folder / "scenes.txt"],
    )
    yield "`explain -o`", ["explain", photo, "-o", folder / "why.png"]
    walk = walk_pictures("kitchen.mp4", 1)
    write_video(
        folder / "4k.mp4",
        [image.resize((3840, 2160), Image.NEAREST) for image in walk[:150]],
        [index / 30 for index in range(150)],
    )
    yield "`watch`, 5 s of 4K video at 30 frames/s", ["watch", folder / "4k.mp4", "-e", "home"]
    yield (
        "`map`, a 50 s bag of 100 raw VGA frames",
        ["map", write_bag(folder / "bag", walk[::10], "MCAP"), "-e", "home", "-o", folder / "map.png"],
    )


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in jobs(Path(folder)):
            took, memory = min(whole_process(*arguments) for _ in range(3))
            yield name, f"{took:.2f}", f"{memory:.0f}"
        with mock.patch.dict(os.environ, WHICHROOM_CACHE=folder):
            took, memory = whole_process("classify", photos("home/test")[0])
        yield "the first run ever, downloading from a nearby mirror", f"{took:.2f}", f"{memory:.0f}"
    recognizer = Recognizer("home")
    took = median(seconds(lambda path=path: recognizer.classify(path)) for path in photos("home/test")[::8])
    yield "one `Recognizer.classify` call in a running program", f"{took:.3f}", ""


def report():
    yield table(["whole process", "seconds", "peak MB"], rows())
