"""Pack a recognizer into one file that needs no network."""

from whichroom.formats.bundle_file import save_bundle
from whichroom.formats.model_file import check_taught_rooms_kept
from whichroom.recognizer import Recognizer, engine_of
from whichroom.storage import File, check_outputs


def bundle(recognizer: Recognizer, path: File, *, overwrite: bool = False) -> None:
    """Write the encoder and every choice that the recognizer was made with, but its GPS fix.

    Args:
        recognizer: What the bundle will recreate. On an accelerator, that device's graph is added.
        path: The file to write.
        overwrite: Replace a model or bundle even if it holds taught rooms that this one lacks.
    """
    engine = engine_of(recognizer)
    setup = engine.setup
    check_outputs([path], setup.files)
    if not overwrite:
        check_taught_rooms_kept(path, setup.model.scenes if setup.model else ())
    save_bundle(engine.standalone_setup(), path)
