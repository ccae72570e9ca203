"""Whatever the user named → a grid."""

from pathlib import Path

from whichroom.errors import UsageError
from whichroom.sources.bags.parts import bag_files, with_metadata
from whichroom.sources.grids.grid import Grid
from whichroom.sources.grids.map_server import read_map_server
from whichroom.storage import File

PICTURE_SUFFIXES = (".pgm", ".png", ".bmp")


def open_grid(name: File) -> tuple[Grid, list[File]]:
    """From a map_server YAML file or a bag, with every file that it was read from."""
    path = Path(name)
    if parts := bag_files(path):
        from whichroom.sources.bags.contents import Contents

        return Contents(str(name), parts).last_grid(), [*with_metadata(parts)]
    if path.suffix.lower() in PICTURE_SUFFIXES:
        raise UsageError(f"a picture has no scale; give the YAML file that describes {name}")
    grid, picture = read_map_server(path)
    return grid, [path, picture]
