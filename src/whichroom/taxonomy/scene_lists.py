"""A list of scenes as typed or saved → its entries, each `name` or `name=description`."""

import csv
import difflib
import os
import re
from pathlib import Path

from whichroom.errors import UsageError
from whichroom.storage import File
from whichroom.taxonomy.catalogue import scene_index
from whichroom.taxonomy.names import name_key
from whichroom.textfiles import read_text

# Headings of a table's columns, the most telling first.
NAME_HEADINGS = (
    "scene",
    "name",
    "scenename",
    "roomname",
    "roomtype",
    "room",
    "label",
    "class",
    "category",
    "id",
)
DESCRIPTION_HEADINGS = ("description", "describe", "wording")
LOOKS_LIKE_A_PATH = re.compile(r"[^=]*\.[a-z][a-z0-9]{1,6}|[.~]*[/\\][^=]*|\S*[/\\]\S*", re.IGNORECASE)
NOT_LISTS = (".toml", ".json", ".geojson", ".yaml", ".yml", ".xlsx", ".ods")
# A single new name this like a file's here was probably meant to be that file.
MISTYPED_FILE_SIMILARITY = 0.8


def scene_file(choice: object) -> Path | None:
    """The file that a choice of scenes names, whether or not it exists."""
    if isinstance(choice, os.PathLike):
        return Path(choice)
    if not isinstance(choice, str):
        return None
    if os.path.isfile(choice):
        return Path(choice)
    is_one_new_name = not re.search(r"[,;=\n]", choice) and not scene_index().find(choice)
    return Path(choice) if is_one_new_name and LOOKS_LIKE_A_PATH.fullmatch(choice.strip()) else None


def scene_entries(choice: File) -> list[str]:
    if path := scene_file(choice):
        parts = _read_entries(path)
    else:
        parts = split_list(os.fspath(choice))
        _check_no_file_was_meant(parts)
    return [entry for part in parts if (entry := part.strip().strip('"'))]


def split_list(text: str) -> list[str]:
    return re.split(r"[,;\t\n]", text)


def _check_no_file_was_meant(parts: list[str]) -> None:
    for part in parts:
        if part.strip().lower().endswith((".txt", ".csv")) and "=" not in part:
            raise UsageError(f"{part.strip()} looks like a file; give one file, or names alone")
    if len(parts) == 1 and "=" not in parts[0] and not scene_index().find(parts[0]):
        lists = [path.name for path in Path().glob("*") if path.suffix.lower() in ("", ".txt", ".csv")]
        stems = {Path(name).stem: name for name in lists if os.path.isfile(name)}
        if close := difflib.get_close_matches(parts[0], stems, 1, MISTYPED_FILE_SIMILARITY):
            raise UsageError(
                f"there is no file {parts[0]}; did you mean {stems[close[0]]}? "
                f'For a scene of that name, describe it: "{parts[0]}=a few words about it".'
            )


def _read_entries(path: Path) -> list[str]:
    if path.suffix.lower() in NOT_LISTS:
        raise UsageError(
            f"{path} is not a list with one scene a line; an environment's TOML file goes after -e"
        )
    lines = [line for line in read_text(path).split("\n") if not _is_filler(line)]
    # A title may stand above the headings.
    for top, line in enumerate(lines[:3]):
        delimiter = next((mark for mark in "\t;" if mark in line), ",")
        headings = [name_key(cell) for cell in line.split(delimiter)]
        name_column = _column(headings, NAME_HEADINGS)
        if name_column is not None and len(headings) > 1:
            rows = _rows(lines[top + 1 :], delimiter, path)
            return _table_entries(rows, name_column, _column(headings, DESCRIPTION_HEADINGS))
    if lines and _column([name_key(lines[0])], NAME_HEADINGS) is not None:
        del lines[0]
    # On a line of its own, a description may hold commas.
    by_line = [
        [line] if "=" in line else [part for part in split_list(line) if part.strip()] for line in lines
    ]
    if sum(len(parts) > 1 for parts in by_line) > 1 and path.suffix.lower() in (".csv", ".tsv"):
        raise UsageError(f"{path} has several columns; head the names `scene`, and any others `description`")
    return [part for parts in by_line for part in parts]


def _is_filler(line: str) -> bool:
    """A comment, an empty row, or Excel's note of its separator."""
    return not line.strip(' ,;\t"') or line.lstrip().lower().startswith(("#", "sep=", "```"))


def _column(headings: list[str], wanted: tuple[str, ...]) -> int | None:
    spellings = (name + ending for name in wanted for ending in ("", "s", "es"))
    return next((headings.index(spelling) for spelling in spellings if spelling in headings), None)


def _rows(lines: list[str], delimiter: str, path: Path) -> list[list[str]]:
    try:
        return list(csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise UsageError(f"{path} is not a valid table: {error}") from error


def _table_entries(rows: list[list[str]], name_column: int, description_column: int | None) -> list[str]:
    entries = []
    for row in rows:
        cells: dict[int | None, str] = dict(enumerate(row))
        name = cells.get(name_column, "")
        description = cells.get(description_column, "").strip()
        entries.append(f"{name}={description}" if description else name)
    return entries
