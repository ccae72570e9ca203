"""Pictures of results."""

from whichroom.errors import UsageError
from whichroom.mapping.room_map import RoomMap
from whichroom.storage import FIGURE_SUFFIXES, File, check_outputs


def draw_map(room_map: RoomMap, path: File) -> None:
    """Draw `room_map` as a floor plan, in the format of `path`: PNG, JPEG, SVG or PDF."""
    # Matplotlib is slow to import.
    from whichroom.plots.floor_plan import draw_floor_plan

    if not str(path).lower().endswith(FIGURE_SUFFIXES):
        raise UsageError(f"cannot write {path}: the name must end in {', '.join(FIGURE_SUFFIXES)}")
    check_outputs([path])
    draw_floor_plan(room_map, path)
