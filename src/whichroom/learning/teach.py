"""Learn a user's own rooms from a folder."""

import os
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from whichroom.errors import UsageError
from whichroom.learning.clean import Finding, find_faults
from whichroom.learning.dataset import scene_folders
from whichroom.learning.fitting import fit_model
from whichroom.learning.samples import encode_files, is_photo_or_video
from whichroom.progress import Progress, silent
from whichroom.recognition.model import HEADS, Head
from whichroom.recognition.result import Failure
from whichroom.sources.model_file import save_model
from whichroom.storage import check_writable
from whichroom.taxonomy.choices import EnvironmentChoice, choose_environment

MAX_SCENES = 1_000


@dataclass(frozen=True)
class Lesson:
    """What `teach` or `finetune` did."""

    pictures: dict[str, int]
    """For each scene, the photos and video frames learnt from."""
    held_out: int
    before: float | None
    """Accuracy on the held-out pictures with no teaching. None where there is nothing to measure."""
    after: float | None
    left_out: tuple[Finding, ...] = ()
    failures: tuple[Failure, ...] = ()


def check_plan(output: str | os.PathLike[str], head: str, scenes: int) -> None:
    check_writable(output)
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
    head: Head = "linear",
    clean: bool = False,
    progress: Progress = silent,
) -> Lesson:
    """Write a model of the scenes in `folder`, which has a subfolder of photos or videos for each."""
    files = scene_folders(folder, is_photo_or_video)
    scenes = tuple(files)
    chosen = None if environment is None else choose_environment(environment)
    check_plan(output, head, len(scenes))
    samples, failures = encode_files(list(files.values()), progress)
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
    before, after = (
        float(np.mean(logits.argmax(axis=1) == truth)) if measurable else None
        for logits in (fit.before, fit.after)
    )
    pictures = {scene.id: counts[label] for label, scene in enumerate(scenes)}
    return Lesson(pictures, len(truth), before, after, tuple(findings.values()), tuple(failures))
