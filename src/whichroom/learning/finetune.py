"""Train the papers' CNNs, and export them as a model that runs without PyTorch."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from whichroom.encoder.encoders import DEFAULT_ENCODER, choose_encoder
from whichroom.errors import MissingExtraError, PictureError, UsageError
from whichroom.formats.model_file import save_model
from whichroom.learning.clean import clean_files
from whichroom.learning.dataset import is_lettered_places365, places365_folders, scene_folders
from whichroom.learning.fitting import DEFAULT_MIX, fit_sharpness
from whichroom.learning.heads import VIEWS_KEPT, combine, fit_parts
from whichroom.learning.recipe import Recipe
from whichroom.learning.samples import encode_files
from whichroom.learning.teach import Lesson, check_output, check_plan
from whichroom.parallel import ordered_map, usable_cores
from whichroom.progress import Progress, silent
from whichroom.recognition.result import Failure
from whichroom.recognition.taught.ecoc import code_for
from whichroom.recognition.taught.model import Network
from whichroom.sources.photos.decoding import read_photo
from whichroom.taxonomy.catalogue import Scene
from whichroom.taxonomy.choices import EnvironmentChoice, choose_environment

# The paper validates on a fifth of the photos.
VALIDATE_EVERY = 5


def finetune(
    folder: str | os.PathLike[str],
    output: str | os.PathLike[str],
    recipe: Recipe | None = None,
    *,
    environment: EnvironmentChoice | None = None,
    encoder: str = DEFAULT_ENCODER.name,
    places365: bool = False,
    clean: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Lesson:
    """Train a CNN on `folder`, which has a subfolder of photos for each scene, and write it as a model.

    Args:
        folder: Each subfolder is named for its scene.
        output: The model file to write. A checkpoint lies beside it meanwhile, to resume from.
        recipe: The architecture and its training.
        environment: Learn only its scenes: Chen et al. train one network for each.
        encoder: "base" or "large", for cleaning and for `unknown`. The model remembers it.
        places365: The subfolders are Places365 categories. Its lettered layout is recognised unasked.
        clean: Leave out the photos that `clean` flags.
        overwrite: Replace a model even if it holds scenes that this one will lack.
        progress: Wraps each long loop, as `tqdm` does.
    """
    recipe = recipe or Recipe()
    chosen_encoder = choose_encoder(encoder)
    files = places365_folders(folder) if places365 or is_lettered_places365(folder) else scene_folders(folder)
    chosen = None if environment is None else choose_environment(environment)
    photos = [path for paths in files.values() for path in paths]
    if chosen:
        wanted = {scene.id for scene in chosen.scenes}
        files = {scene: paths for scene, paths in files.items() if scene.id in wanted}
    if len(files) < 2:
        raise UsageError(f"a CNN needs at least two scenes, and {folder} has {len(files)} to learn")
    check_output(output, photos, files, chosen, overwrite)
    check_plan(recipe.head, len(files))
    try:
        from whichroom.learning.cnn.networks import to_onnx
        from whichroom.learning.cnn.training import Trainer
    except ModuleNotFoundError as error:
        raise MissingExtraError("finetune", error.name) from error
    code = None if recipe.head == "linear" else code_for(len(files))
    trainer = Trainer(recipe, len(files), code, progress)
    failures = _unreadable(files)
    files = _without(files, {each.source for each in failures})
    findings = clean_files(chosen_encoder, files, progress).findings if clean else ()
    files = _without(files, {each.source for each in findings})

    paths = np.array([path for own in files.values() for path in own], object)
    labels = np.repeat(np.arange(len(files)), [len(own) for own in files.values()])
    held_out = np.concatenate([np.arange(1, len(own) + 1) % VALIDATE_EVERY == 0 for own in files.values()])
    checkpoint = Path(f"{os.fspath(output)}.checkpoint")
    trainer.train(list(paths[~held_out]), labels[~held_out], checkpoint, _run_id(recipe, folder, list(paths)))

    # The CNN ranks its scenes. The encoder still decides `unknown`, for which a few photos are enough.
    samples, _ = encode_files(chosen_encoder, [own[:VIEWS_KEPT] for own in files.values()])
    model = combine(fit_parts(tuple(files), samples), DEFAULT_MIX)
    model = replace(model, head=recipe.head, code=code)
    accuracy = None
    if held_out.any():
        logits = model.logits(samples.vectors[:0], trainer.predict(list(paths[held_out])))
        model = replace(model, sharpness=fit_sharpness(logits, labels[held_out], np.ones(len(logits))))
        accuracy = float(np.mean(logits.argmax(axis=1) == labels[held_out]))
    network = Network(to_onnx(trainer.classifiers, recipe.side), recipe.side)
    save_model(replace(model, network=network), output)
    checkpoint.unlink()
    return Lesson(
        pictures={scene.id: len(own) for scene, own in files.items()},
        held_out=int(held_out.sum()),
        before=None,
        after=accuracy,
        left_out=findings,
        failures=failures,
    )


def _run_id(recipe: Recipe, folder: str | os.PathLike[str], paths: list[str]) -> str:
    """A checkpoint is resumed only by a run with the same recipe and photos."""
    stamps = [(os.path.relpath(path, folder), os.path.getsize(path)) for path in paths]
    return hashlib.sha256(repr((recipe, stamps)).encode()).hexdigest()


def _unreadable(files: dict[Scene, list[str]]) -> tuple[Failure, ...]:
    """Found first, so that one cannot end a run hours in."""

    def check(path: str) -> Failure | None:
        try:
            read_photo(path)
        except PictureError as error:
            return Failure(path, str(error))
        return None

    paths = [path for own in files.values() for path in own]
    return tuple(failure for failure in ordered_map(check, paths, usable_cores()) if failure)


def _without(files: dict[Scene, list[str]], unwanted: set[str] | set[str | None]) -> dict[Scene, list[str]]:
    kept = {scene: [path for path in paths if path not in unwanted] for scene, paths in files.items()}
    if empty := [scene.id for scene, paths in kept.items() if not paths]:
        raise UsageError(f"no usable photo of {empty[0]!r} is left")
    return kept
