"""The tracker on the walks: accuracy, steadiness, delay and cost."""

import itertools
import os
import random
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import percent, table, whole_process
from tools.data import DATA, WALKS, pan, photos, walk_pictures
from whichroom import Recognizer, Tracker, teach
from whichroom.learning.metrics import calibration_error
from whichroom.sources.frames import Frame, Source
from whichroom.sources.opening import open_source
from whichroom.sources.photos.decoding import read_photo
from whichroom.sources.video.decoding import video_frames
from whichroom.sources.video.live import newest_frames

KITCHEN = DATA / "walks/kitchen.mp4"


def tracked(recognizer, frames):
    return [track for _, track in Tracker(recognizer).follow(Source(iter(frames), live=False))]


def frames_of(name):
    path = DATA / "walks" / name
    return list(open_source(path, fps=1 if path.is_dir() else None).frames)


def walks():
    for name, (environment, scene) in WALKS.items():
        frames = frames_of(name)
        tracks = tracked(Recognizer(environment), frames)
        right, half = np.array([track.scene == scene for track in tracks]), len(tracks) // 2
        known = [track.scene != "unknown" for track in tracks]
        changes = len(list(itertools.groupby(track.scene for track in tracks[known.index(True) :]))) - 1
        error = calibration_error(np.array([track.confidence for track in tracks])[known], right[known])
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, scene).mkdir()
            for index, frame in enumerate(frames[: half : 15 if name == "kitchen.mp4" else 1]):
                frame.read().save(Path(folder, scene, f"{index}.jpg"), quality=95)
            teach(folder, model := Path(folder, "model"))
            fresh = [tracked(Recognizer(environment, model=each), frames[half:]) for each in (None, model)]
        gain = " → ".join(percent(np.mean([track.scene == scene for track in each])) for each in fresh)
        shares = percent(right.mean()), percent(right[:half].mean()), percent(right[half:].mean())
        yield (
            f"{name} `-e {environment}`",
            *shares,
            f"{changes / tracks[-1].time * 60:.1f}",
            f"{error:.2f}",
            gain,
        )


def tour():
    delays = []
    for environment, walk, scene in (
        ("home", walk_pictures("kitchen.mp4", 3)[:100], "kitchen"),
        ("school", walk_pictures("corridor")[:10], "corridor"),
    ):
        recognizer = Recognizer(environment)
        paths = random.Random(0).sample(photos(f"{environment}/test"), 30)
        results = zip(paths, recognizer.classify_many(paths), strict=True)
        clear = [
            path for path, result in results if result.scene == path.parent.name and result.confidence >= 0.8
        ]
        stays = [(path.parent.name, pan(path, 50)) for path in clear[:12]]
        stays.insert(3, (scene, [read_photo(each).image for each in walk for _ in range(100 // len(walk))]))
        images = [image for _, own in stays for image in own]
        said = iter(
            tracked(recognizer, (Frame(index / 10, image.copy) for index, image in enumerate(images)))
        )
        previous = stays[0][0]
        for name, own in stays:
            answers = [track.scene for track in itertools.islice(said, len(own))]
            if name != previous:
                delays.append(answers.index(name) / 10 if name in answers else np.inf)
            previous = name
    yield (
        f"delay after {len(delays)} changes of room, s: median, worst",
        "≤ 2, ≤ 3",
        f"{np.median(delays):.1f}, {max(delays):.1f}",
    )


def live(frames):
    """The share of a core used, and the oldest that an answer was."""

    def camera():
        start = time.monotonic()
        for frame in frames():
            time.sleep(max(start + frame.time - time.monotonic(), 0))
            yield frame

    ages, pairs = [], Tracker(environment="home").follow(Source(newest_frames(camera), live=True))
    next(pairs)
    clock, cpu = time.monotonic(), time.process_time()
    for frame, track in pairs:
        ages.append(time.monotonic() - frame.time)
        if track.time > 8:
            break
    used = (time.process_time() - cpu) / (time.monotonic() - clock)
    pairs.close()
    return used, max(ages)


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cost():
    length = frames_of("kitchen.mp4")[-1].time
    run = min(whole_process("watch", KITCHEN, "-e", "home", "--json")[0] for _ in range(2))
    yield (
        "`watch kitchen.mp4` (640×480, 30 frames/s), whole process: times real time",
        "≥ 8",
        f"{length / run:.1f}",
    )
    used, oldest = live(lambda: video_frames(str(KITCHEN)))
    yield (
        "live: cores used, decoding included; oldest answer",
        "≤ 1; 250 ms",
        f"{used:.2f}; {1000 * oldest:.0f} ms",
    )
    view = np.asarray(next(video_frames(str(KITCHEN))).read())
    noisy = [
        Image.fromarray(
            (view + np.random.default_rng(seed).normal(0, 4, view.shape)).clip(0, 255).astype(np.uint8)
        )
        for seed in range(7)
    ]
    used, _ = live(lambda: (Frame(index / 30, noisy[index % 7].copy) for index in itertools.count()))
    yield "live and still: cores used", "nearly idle", f"{used:.3f}"
    pictures = walk_pictures("kitchen.mp4", 50)
    frames = (Frame(index / 30, lambda index=index: pictures[index // 500 % 20]) for index in range(100_000))
    pairs = Tracker(environment="home").follow(Source(frames, live=False))
    sizes = [resident_megabytes() for _, track in pairs if track.frame in (10_000, 99_999)]
    yield (
        "MB gained from frame 10,000 to 100,000 (a new view every 500)",
        "flat",
        f"{sizes[1] - sizes[0]:.1f}",
    )


def report():
    header = ["walk, tuned on", "frames right", "first half", "second half", "changes a minute (≤ 2)", "ECE"]
    yield table([*header, "second half from a fresh start: untaught → taught on the first"], walks())
    yield table(["", "target", "measured"], [*tour(), *cost()])
