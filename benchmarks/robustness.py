"""The photos of home/test, spoilt or turned, and with their scenes named in other languages."""

import numpy as np

from benchmarks.common import percent, remembering, table
from benchmarks.languages import LANGUAGES, SCENES, names_in
from tools.data import DAMAGES, photos
from whichroom.sources.photos.decoding import read_photo

CHANGES = {
    "as they are": lambda image: image,
    **DAMAGES,
    "upside down": lambda image: image.rotate(180),
    "sideways": lambda image: image.rotate(90, expand=True),
}


def shares(recognizer, pictures, truth):
    said = np.array([result.scene for result in recognizer.classify_many(pictures)])
    right, unknown = said == np.array(truth), said == "unknown"
    return [percent(each.mean()) for each in (right, unknown, ~right & ~unknown)]


def report():
    paths = photos("home/test")
    truth = [path.parent.name for path in paths]
    rows = [
        (name, *shares(remembering("home"), (change(read_photo(path).image) for path in paths), truth))
        for name, change in CHANGES.items()
    ]
    yield table(["photos, with `-e home`", "right", "`unknown`", "wrong"], rows)
    lists = {"English": {scene: scene for scene in SCENES}} | {each: names_in(each) for each in LANGUAGES}
    rows = [
        (
            language,
            *shares(remembering(scenes=list(names.values())), paths, [names[scene] for scene in truth]),
        )
        for language, names in lists.items()
    ]
    yield table(["`--scenes` in", "right", "`unknown`", "wrong"], rows)
