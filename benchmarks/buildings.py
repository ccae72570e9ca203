"""The tracker on walks that nothing was tuned on."""

import csv
from collections import Counter

from benchmarks.common import percent, table
from tools.data import DATA
from whichroom import Tracker

# Seconds either side of a change of room, in which the camera shows both.
MARGIN = 2.0


def verdict(track, scenes):
    return "unknown" if track.scene == "unknown" else "right" if track.scene in scenes else "wrong"


def house_verdicts(video):
    with video.with_suffix(".csv").open() as file:
        stays = [
            (float(row["start"]), float(row["end"]), row["scene"].split("|")) for row in csv.DictReader(file)
        ]
    changes = [start for start, _, _ in stays[1:]]
    for track in Tracker(environment="home").watch(video, poses=video.with_suffix(".tum")):
        if all(abs(track.time - change) > MARGIN for change in changes):
            yield from (verdict(track, scenes) for start, end, scenes in stays if start <= track.time < end)


def row(name, verdicts):
    counts = Counter(verdicts)
    return name, *(percent(counts[each] / counts.total()) for each in ("right", "unknown", "wrong"))


def report():
    rows = []
    for height in ("high", "low"):
        videos = sorted(DATA.glob(f"houses/test/*/{height}.mp4"))
        verdicts = [each for video in videos for each in house_verdicts(video)]
        rows.append(row(f"{len(videos)} simulated houses, {height} camera, with poses, `-e home`", verdicts))
    tracks = Tracker(environment="school").watch(DATA / "walks/robot-corridor.mp4")
    rows.append(row("robot-corridor.mp4, `-e school`", (verdict(track, ["corridor"]) for track in tracks)))
    yield table(["% of frames", "right", "`unknown`", "wrong"], rows)
