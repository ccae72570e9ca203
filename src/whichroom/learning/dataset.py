"""A folder with one subfolder per scene."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from whichroom.errors import UsageError
from whichroom.sources.photos.folders import find_photos, is_photo, visible_entries, walk
from whichroom.taxonomy.catalogue import UNKNOWN, Scene, scenes
from whichroom.taxonomy.choices import built_in_meanings
from whichroom.taxonomy.names import name_key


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


def scene_folders(
    folder: str | os.PathLike[str], wanted: Callable[[str], bool] = is_photo
) -> dict[Scene, list[str]]:
    """The files of each scene. A subfolder is a built-in scene if it has such a name, else the user's own."""
    by_key: dict[str, tuple[str, list[str]]] = {}
    for name, paths in labelled_files(folder, wanted).items():
        if name_key(name) == UNKNOWN:
            raise UsageError(f"a scene cannot be called {name!r}; move that folder out of {folder}")
        by_key.setdefault(name_key(name), (name.strip(), []))[1].extend(paths)
    meanings = built_in_meanings([name for name, _ in by_key.values()])
    return {meanings[name] or Scene(name, name): paths for name, paths in by_key.values()}


def labelled_paths(folder: str | os.PathLike[str]) -> Iterator[str]:
    """Every photo in the subfolders, listed only if it is asked for."""
    for paths in labelled_files(folder).values():
        yield from paths


def places365_folders(folder: str | os.PathLike[str]) -> dict[Scene, list[str]]:
    """The categories that merge into a built-in scene: `e/elevator/door`, or `elevator-door`."""
    found: dict[Scene, list[str]] = {}
    for scene in scenes().values():
        for category in scene.places365:
            for place in {f"{category[0]}/{category}", category, category.replace("/", "-")}:
                if Path(folder, place).is_dir() and (paths := list(find_photos([Path(folder, place)]))):
                    found.setdefault(scene, []).extend(paths)
    if not found:
        raise UsageError(f"{folder} holds no indoor category of Places365")
    return {scene: sorted(paths) for scene, paths in found.items()}


def is_lettered_places365(folder: str | os.PathLike[str]) -> bool:
    return any(
        Path(folder, name[0], name).is_dir() for scene in scenes().values() for name in scene.places365
    )
