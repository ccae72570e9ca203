"""Pick a bag's camera, and the topics that belong to the same robot."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from whichroom.errors import UsageError
from whichroom.sources.ros.images import format_of

DEPTH_NAME = re.compile(r"depth|disparity", re.IGNORECASE)
# By ROS's convention these are distances. Some infrared cameras use the first all the same.
DEPTH_FORMAT = re.compile(r"16uc1|32fc1|64fc1|16sc1|depth")
GREY_FORMAT = re.compile(r"mono|8uc1|16uc1")
GREY_NAME = re.compile(r"infra|mono|thermal|(?<![a-z])ir(?![a-z])", re.IGNORECASE)
# What image_transport and image_proc add to the name of one camera's topic.
SAME_CAMERA = re.compile(
    r"(?<=image)(_(raw|rect|color|mono|compressed))*(/(compressed|ffmpeg|foxglove|h26[45]))?$"
    r"|/(compressed|ffmpeg|foxglove|h26[45])$"
)
# These poses say where the robot should go, or where someone thinks it is.
NOT_WHERE_IT_IS = re.compile(r"goal|target|initial|setpoint|waypoint|command|cmd|marker|aruco|tag|object")


def find_topic(wanted: str, names: Iterable[str]) -> str | None:
    return next((name for name in names if name.strip("/") == wanted.strip("/")), None)


def choose_camera(samples: Mapping[str, Any], bag: str) -> str:
    """The one colour camera, else the one grey. `samples` has a message of each image topic."""
    names = sorted(samples)
    cameras = [name for name in names if not is_depth(name, samples[name])]
    if not cameras:
        raise UsageError(
            f"{bag} has only depth pictures ({', '.join(names)}), which do not show a room's look; "
            "if one is a grey camera's, choose it with --topic"
        )

    def rank(name: str) -> tuple[bool, bool]:
        # Depth that was coloured for viewing has it in its name, and so has a depth camera's true colour.
        is_coloured_depth = bool(DEPTH_NAME.search(name)) and not re.search(
            r"(?i)rgb|colou?r(?!i[sz]ed)", name
        )
        return is_coloured_depth, bool(GREY_FORMAT.search(format_of(samples[name])) or GREY_NAME.search(name))

    best = [name for name in cameras if rank(name) == min(map(rank, cameras))]
    if len({SAME_CAMERA.sub("", name).removesuffix("/image") for name in best}) > 1:
        raise UsageError(f"{bag} has several camera topics; choose one with --topic: {', '.join(cameras)}")
    return min(best, key=len)


def is_depth(name: str, sample: Any) -> bool:
    encoding = format_of(sample)
    if DEPTH_FORMAT.search(encoding):
        return not (encoding == "16uc1" and GREY_NAME.search(name))
    return encoding.startswith("mono16") and bool(DEPTH_NAME.search(name)) and not GREY_NAME.search(name)


def nearest_topics(names: Iterable[str], camera: str) -> list[str]:
    """Those whose namespace is most like the camera's."""
    camera_path = camera.strip("/").split("/")

    def closeness(name: str) -> tuple[int, bool]:
        namespace = name.strip("/").split("/")[:-1]
        shared = 0
        while shared < len(namespace) and namespace[: shared + 1] == camera_path[: shared + 1]:
            shared += 1
        return shared, shared == len(namespace)

    ranked = {name: closeness(name) for name in names}
    best = max(ranked.values(), default=None)
    return sorted((name for name in ranked if ranked[name] == best), key=lambda name: (len(name), name))


def are_rivals(names: list[str]) -> bool:
    """One topic in several namespaces, as with a robot in each."""
    return len({name.rpartition("/")[2] for name in names}) < len(names)
