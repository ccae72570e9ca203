"""Learn a user's own rooms from a folder."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from whichroom.encoder.encoders import DEFAULT_ENCODER, choose_encoder
from whichroom.errors import UsageError
from whichroom.formats.model_file import check_taught_rooms_kept, save_model
from whichroom.learning.clean import Finding, find_faults
from whichroom.learning.dataset import scene_folders
from whichroom.learning.fitting import fit_model
from whichroom.learning.samples import Samples, encode_files, is_photo_or_video
from whichroom.progress import Progress, silent
from whichroom.recognition.result import Failure
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.scorer import TextScorer
from whichroom.recognition.scenes.space import scene_space
from whichroom.recognition.taught.model import HEADS, Head
from whichroom.storage import File, check_outputs
from whichroom.taxonomy import catalogue
from whichroom.taxonomy.catalogue import Environment, Scene
from whichroom.taxonomy.choices import EnvironmentChoice, choose_environment

MAX_SCENES = 1_000


@dataclass(frozen=True)
class Lesson:
    """What `teach` or `finetune` did."""

    pictures: dict[str, int]
    """For each scene, the photos and video frames learnt from."""
    held_out: int
    before: float | None
    """Accuracy on those with no teaching. None if there are none, or a scene is not built in."""
    after: float | None
    left_out: tuple[Finding, ...] = ()
    failures: tuple[Failure, ...] = ()


def check_output(
    output: File,
    pictures: list[str],
    scenes: Iterable[Scene],
    environment: Environment | None,
    overwrite: bool,
) -> None:
    inputs: list[File] = [*pictures]
    if environment and environment.file:
        inputs.append(environment.file)
    check_outputs([output], inputs)
    if not overwrite:
        check_taught_rooms_kept(output, scenes)


def check_plan(head: str, scenes: int) -> None:
    if head not in HEADS:
        raise UsageError(f"no head {head!r}; the heads are {', '.join(HEADS)}")
    if scenes > MAX_SCENES:
        raise UsageError(f"{scenes:,} scenes is past the limit of {MAX_SCENES:,}")
    if head != "linear" and scenes < 2:
        raise UsageError("error-correcting codes need at least two scenes")


def teach(
    folder: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    environment: EnvironmentChoice | None = None,
    encoder: str = DEFAULT_ENCODER.name,
    head: Head = "linear",
    clean: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Lesson:
    """Write a model of the scenes in `folder`, which has a subfolder of photos or videos for each.

    Args:
        folder: Each subfolder is named for its scene.
        output: The model file to write.
        environment: Stored in the model, so that its untaught scenes compete too.
        encoder: "base" or "large". The model remembers it.
        head: "linear", or error-correcting codes decoded by distance ("ecoc") or "ecoc-regression".
        clean: Leave out the pictures that `clean` flags.
        overwrite: Replace a model even if it holds scenes that `folder` lacks.
        progress: Wraps the files as they are encoded, as `tqdm` does.
    """
    files = scene_folders(folder, is_photo_or_video)
    scenes = tuple(files)
    chosen = None if environment is None else choose_environment(environment)
    check_output(output, [path for paths in files.values() for path in paths], scenes, chosen, overwrite)
    check_plan(head, len(scenes))
    samples, failures = encode_files(choose_encoder(encoder), list(files.values()), progress)
    findings = find_faults(scenes, samples) if clean else {}
    samples = samples[np.setdiff1d(np.arange(len(samples)), list(findings))]
    counts = Counter(samples.labels.tolist())
    for label, scene in enumerate(scenes):
        if not counts[label]:
            causes = [each.error for each in failures if each.source in files[scene]]
            causes += [each.reason for each in findings.values() if each.label == scene.id]
            raise UsageError(f"no usable picture of {scene.id!r} is left ({causes[0]})")
    fit = fit_model(scenes, samples, head)
    save_model(replace(fit.model, environment=chosen), output)
    truth = samples.labels[fit.held_out]
    measurable = len(truth) and len(scenes) > 1
    after = float(np.mean(fit.after.argmax(axis=1) == truth)) if measurable else None
    before = _untaught_accuracy(scenes, samples[fit.held_out]) if measurable else None
    pictures = {scene.id: counts[label] for label, scene in enumerate(scenes)}
    return Lesson(pictures, len(truth), before, after, tuple(findings.values()), tuple(failures))


def _untaught_accuracy(scenes: tuple[Scene, ...], samples: Samples) -> float | None:
    """A name of the user's own, such as "lab 2", means nothing before it is taught."""
    if not all(scene.id in catalogue.scenes() for scene in scenes):
        return None
    similarities = TextScorer(Candidates.listed(scenes), scene_space(samples.encoder))(
        samples.vectors
    ).candidates
    return float(np.mean(similarities.argmax(axis=1) == samples.labels))
