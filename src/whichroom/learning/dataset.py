"""A folder with one subfolder per scene."""

import os
from collections.abc import Callable
from pathlib import Path

from whichroom.errors import UsageError
from whichroom.sources.folders import is_photo, visible_entries, walk


def labelled_files(
    folder: str | os.PathLike[str], wanted: Callable[[str], bool] = is_photo
) -> dict[str, list[str]]:
    """The files in each subfolder that has any, by the subfolder's name."""
    try:
        subfolders = [entry for entry in visible_entries(folder) if Path(entry).is_dir()]
    except OSError as error:
        raise UsageError(f"cannot read the folder {folder}: {error.strerror}") from error
    found = {Path(subfolder).name: list(filter(wanted, walk(subfolder))) for subfolder in subfolders}
    if not any(found.values()):
        raise UsageError(f"{folder} has no photos in subfolders; it needs one subfolder per scene")
    return {name: paths for name, paths in found.items() if paths}
