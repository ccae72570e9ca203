"""Pack a recognizer into one file that needs no network."""

import os

from whichroom.encoder.image import graph_file
from whichroom.errors import UsageError
from whichroom.recognizer import Recognizer
from whichroom.sources.bundle_file import save_bundle
from whichroom.storage import check_writable


def bundle(recognizer: Recognizer, path: str | os.PathLike[str]) -> None:
    """The encoder, the candidates, the sites, the extra words and the model. Not the GPS fix."""
    check_writable(path)
    setup = recognizer.setup
    if setup.lexicon:
        raise UsageError("a word2vec file cannot go in a bundle; pass it beside the bundle")
    save_bundle(
        setup, setup.graphs or {part: graph_file(part).read_bytes() for part in ("vision", "patch")}, path
    )
