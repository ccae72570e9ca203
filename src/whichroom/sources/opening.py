"""Whatever the user named → frames. The content picks the reader, not the name."""

import logging
import math
import os
import re
import sys
import threading
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from pathlib import Path

from whichroom.errors import SourceError, UsageError
from whichroom.sources.bags.parts import bag_files, with_metadata
from whichroom.sources.frames import Frame, Source
from whichroom.sources.poses.alignment import PoseOptions, with_poses
from whichroom.sources.poses.trajectory import read_poses
from whichroom.sources.video.decoding import frame_times, has_an_end, video_frames
from whichroom.sources.video.frame_folders import FrameFolder, folder_frames, read_frame_folder
from whichroom.sources.video.live import newest_frames
from whichroom.sources.video.nao import nao_frames
from whichroom.storage import File

STREAM_SCHEMES = ("rtsp", "rtsps", "rtmp", "http", "https", "tcp", "udp")
WEBCAM_FORMATS = {"linux": "v4l2", "darwin": "avfoundation", "win32": "dshow"}
# FFmpeg asks a Mac's camera for 29.97 frames a second, which few of them offer.
WEBCAM_OPTIONS = {"darwin": {"framerate": "30"}}
# FFmpeg otherwise studies five seconds of a stream before the first frame.
STREAM_OPTIONS = {"analyzeduration": "500000", "rtsp_flags": "prefer_tcp"}
NO_POSITIONS = "this source has no positions of its own; pass --poses"

log = logging.getLogger(__name__)


def open_source(
    source: File | int | Source,
    *,
    fps: float | None = None,
    topic: str | None = None,
    poses: File | None = None,
    pose_offset: float | None = None,
    pose_rate: float | None = None,
    pose_unit: str | None = None,
) -> Source:
    """`Tracker.watch` describes the arguments."""
    if isinstance(source, Source):
        if any(each is not None for each in (fps, topic, poses, pose_offset, pose_rate, pose_unit)):
            raise UsageError("a Source takes no options: its frames bring their own times and positions")
        return source
    if fps is not None and not 0 < fps < math.inf:
        raise UsageError(f"the frame rate must be positive, not {fps}")
    options = PoseOptions(pose_offset, pose_rate, pose_unit)
    name = str(source)
    if camera := _open_camera(name):
        if poses is not None:
            raise UsageError("a file of poses cannot belong to a live source")
        return camera
    parts = [] if _is_stream(name) else bag_files(_existing(name))
    # A bag's --poses may name one of its own topics or TF frames.
    inside = str(poses) if parts and poses is not None and not os.path.exists(poses) else None
    if (poses is None or inside) and options != PoseOptions():
        raise UsageError("--pose-offset, --pose-rate and --pose-unit describe a file given as --poses")
    if topic and not parts:
        raise UsageError("--topic picks a bag's camera, and this source is not a bag")
    if fps and (parts or not os.path.isdir(name)):
        log.warning("This source has times of its own, so --fps is not used.")
    if parts:
        opened, times = _open_bag(name, parts, topic, inside)
    elif os.path.isdir(name):
        folder = read_frame_folder(name, fps)
        options = replace(options, frame_rate_is_guessed=folder.rate_is_guessed)
        opened, times = _open_folder(folder)
    else:
        opened, times = _open_video(name)
    if poses is None or inside:
        return opened
    frames = with_poses(opened.frames, times(), read_poses(Path(poses)), options)
    return replace(opened, frames=frames, files=[*opened.files, poses], why_no_positions=None)


def _is_stream(name: str) -> bool:
    return "://" in name and name.partition("://")[0].lower() in STREAM_SCHEMES


def _existing(name: str) -> Path:
    try:
        os.stat(name)
    except OSError as error:
        raise SourceError(f"cannot read {name}: {error.strerror}") from error
    return Path(name)


def _open_camera(name: str) -> Source | None:
    connect: Callable[[], Generator[Frame, None, None]]
    if name.lower().startswith(("nao://", "pepper://")):
        connect = partial(nao_frames, name)
    elif _is_stream(name) and not (name.lower().startswith("http") and has_an_end(name)):
        connect = partial(video_frames, name, live=True, remote=True, options=STREAM_OPTIONS)
    elif (name.isdigit() and not os.path.exists(name)) or re.match(r"/dev/(video|v4l)|video=", name):
        connect = partial(
            video_frames,
            f"/dev/video{name}" if name.isdigit() and sys.platform == "linux" else name,
            live=True,
            remote=True,
            format=WEBCAM_FORMATS.get(sys.platform),
            options=WEBCAM_OPTIONS.get(sys.platform, {}),
        )
    else:
        return None
    stop = threading.Event()
    why = "a live camera has no positions; record it, with its poses"
    return Source(newest_frames(connect, stop), live=True, why_no_positions=why, stop=stop)


# Each of these gives the source, and a way to list its frames' times without using it up.
def _open_bag(
    name: str, parts: list[Path], topic: str | None, poses: str | None
) -> tuple[Source, Callable[[], list[float]]]:
    from whichroom.sources.bags.bag import Bag

    bag = Bag(name, parts, topic, poses)
    files: list[File] = [name, *with_metadata(parts)]
    read_grid = bag.read_grid if bag.has_grid else None
    source = Source(bag.frames(), files=files, why_no_positions=bag.why_no_positions, read_grid=read_grid)
    return source, lambda: [frame.time for frame in bag.frames(quietly=True)]


def _open_folder(folder: FrameFolder) -> tuple[Source, Callable[[], list[float]]]:
    source = Source(
        folder_frames(folder.timed), live=False, files=folder.pictures, why_no_positions=NO_POSITIONS
    )
    return source, lambda: [time for time, _ in folder.timed]


def _open_video(name: str) -> tuple[Source, Callable[[], list[float]]]:
    remote = _is_stream(name)
    frames = video_frames(name, remote=remote)
    source = Source(frames, live=False, files=[name], why_no_positions=NO_POSITIONS)
    return source, partial(frame_times, name, remote)
