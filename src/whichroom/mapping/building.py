"""Tracks, a grid and an older map → a map."""

from collections.abc import Iterable

from whichroom.mapping.floor import Axis
from whichroom.mapping.path import Resets
from whichroom.mapping.room_map import RoomMap
from whichroom.mapping.survey import Survey
from whichroom.sources.grids.opening import open_grid
from whichroom.storage import File
from whichroom.tracking.track import Track


def build_map(
    tracks: Iterable[Track] = (),
    up: Axis | None = None,
    *,
    grid: File | None = None,
    update: RoomMap | File | None = None,
    field_of_view: float | None = None,
    partial: bool = False,
    resets: Resets = "refuse",
) -> RoomMap:
    """Map a building's rooms. Memory grows with the ground covered, not with time.

    Args:
        tracks: From a `Tracker` whose frames have positions. With none, a grid's rooms are all `unknown`.
        up: The poses' vertical axis. Default: z with a grid or a ROS frame, else the flattest.
        grid: A map_server YAML file, or a bag with a /map topic. Its walls bound the rooms.
        update: An earlier map of the same place, or its file. Its views count, and its ids and names stay.
        field_of_view: Horizontal, in degrees. Default: from a bag's CameraInfo, else 60.
        partial: Map what has positions, even if some rooms have none or the path leaves the grid.
        resets: If the position leaps back to its start, "refuse", "join" the two parts or "keep" the leap.
    """
    # SciPy is slow to import.
    from whichroom.mapping.mapper import Mapper

    old = update if update is None or isinstance(update, RoomMap) else RoomMap.load(update)
    mapper = Mapper(old, up, partial=partial)
    if grid is not None:
        mapper.use_grid(open_grid(grid)[0])
    survey = Survey(resets, field_of_view)
    for track in tracks:
        survey.add(track)
    return mapper.build([survey])
