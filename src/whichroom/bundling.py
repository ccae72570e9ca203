"""Pack a recognizer into one file that needs no network."""

from whichroom.errors import UsageError
from whichroom.formats.bundle_file import save_bundle
from whichroom.formats.model_file import check_taught_rooms_kept
from whichroom.recognizer import Recognizer
from whichroom.storage import File, check_outputs


def bundle(recognizer: Recognizer, path: File, *, overwrite: bool = False) -> None:
    """Write the encoder and every choice that the recognizer was made with, but its GPS fix.

    Args:
        recognizer: What the bundle will recreate. On an accelerator, that device's graph is added.
        path: The file to write.
        overwrite: Replace a model or bundle even if it holds taught rooms that this one lacks.
    """
    setup = recognizer.setup
    check_outputs([path], setup.files)
    if not overwrite:
        check_taught_rooms_kept(path, setup.model.scenes if setup.model else ())
    if setup.lexicon:
        raise UsageError("a word2vec file cannot go in a bundle; pass it beside the bundle")
    save_bundle(setup, recognizer.encoder.export(), path)
