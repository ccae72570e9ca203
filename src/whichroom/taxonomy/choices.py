"""Turn what a user typed into scenes and environments."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import tomli

from whichroom.errors import UsageError
from whichroom.taxonomy.catalogue import UNKNOWN, Environment, Scene, environment_index, scene_index
from whichroom.taxonomy.names import NameIndex, name_key
from whichroom.textfiles import read_text

EnvironmentChoice: TypeAlias = str | os.PathLike[str] | Environment
SceneChoice: TypeAlias = str | os.PathLike[str] | Iterable[str | Scene]

MAX_SCENES = 5_000
MAX_WORDING = 500
# Close enough to a known name that a slip is likelier than a new scene.
TYPO_SIMILARITY = 0.85


def choose_scene(name: str, descriptions: Iterable[str] = ()) -> Scene:
    """The built-in scene called `name`, or a new one. Descriptions replace the built-in ones."""
    name = " ".join(name.split())
    wording = tuple(text.strip() for text in descriptions if text.strip())
    if max(map(len, (name, *wording))) > MAX_WORDING:
        raise UsageError(f"a scene's name or description is past the limit of {MAX_WORDING} characters")
    if name_key(name) in ("", UNKNOWN):
        raise UsageError(f"a scene cannot be called {name!r}")
    if known := scene_index().find(name):
        return replace(known, descriptions=wording) if wording else known
    if not wording and (nearest := scene_index().nearest(name, TYPO_SIMILARITY)):
        raise UsageError(
            f"no scene {name!r}; did you mean {' or '.join(nearest)}? "
            f'For a new scene of that name, describe it: "{name}=a few words about it".'
        )
    return Scene(name, name.replace("_", " "), wording)


def choose_scenes(choice: SceneChoice, taught: Iterable[Scene] = ()) -> tuple[Scene, ...]:
    """From a list, a string with commas, or a file with one a line. An entry is `name` or `name=words`."""
    entries = _entries(choice) if isinstance(choice, str | os.PathLike) else list(choice)
    if len(entries) > MAX_SCENES:
        raise UsageError(f"{len(entries):,} scenes is past the limit of {MAX_SCENES:,}")
    chosen: dict[str, Scene] = {}
    known = {name_key(scene.id): scene for scene in taught}
    for entry in entries:
        if isinstance(entry, str):
            name, _, description = entry.partition("=")
            entry = known.get(name_key(name)) or choose_scene(name, [description])
        if chosen.setdefault(name_key(entry.id), entry).descriptions != entry.descriptions:
            raise UsageError(f"the scene {entry.id!r} is listed twice, with different descriptions")
    if not chosen:
        raise UsageError("the list of scenes is empty")
    return tuple(chosen.values())


def match_scene(name: str, ids: Iterable[str]) -> str | None:
    """Which of these scenes a name means, by any spelling or alias."""
    index = NameIndex({id_: id_ for id_ in ids}, [])
    built_in = scene_index().find(name)
    return index.find(name) or (index.find(built_in.id) if built_in else None)


def choose_words(choice: str | Iterable[str]) -> tuple[str, ...]:
    """More objects to look for, from a list or a string with commas."""
    listed = _split(choice) if isinstance(choice, str) else choice
    words = tuple(dict.fromkeys(word for text in listed if (word := " ".join(text.lower().split()))))
    if len(words) > MAX_SCENES or any(len(word) > MAX_WORDING for word in words):
        raise UsageError(f"the limit is {MAX_SCENES:,} words of {MAX_WORDING} characters each")
    return words


def _entries(choice: str | os.PathLike[str]) -> list[str]:
    text = os.fspath(choice)
    looks_like_path = re.fullmatch(r"[^,=]*([/\\][^,=]*|\.(txt|csv))", text, re.IGNORECASE)
    if (
        not isinstance(choice, str)
        or os.path.isfile(text)
        or (looks_like_path and not scene_index().find(text))
    ):
        lines = [line.strip() for line in read_text(Path(text)).splitlines()]
        # On a line of its own, a description may hold commas.
        parts = [
            part for line in lines if line[:1] != "#" for part in ([line] if "=" in line else _split(line))
        ]
    else:
        parts = _split(text)
    return [entry for part in parts if (entry := part.strip().strip('"'))]


def _split(text: str) -> list[str]:
    return re.split(r"[,;\t\n]", text)


def choose_environment(choice: EnvironmentChoice, beside: Path = Path()) -> Environment:
    """A built-in environment by id or alias, or the one in a TOML file (relative to `beside`)."""
    if isinstance(choice, Environment):
        return choice
    name = os.fspath(choice)
    if name.lower().endswith(".toml") or not isinstance(choice, str):
        return _read_environment(beside / name)
    return built_in_environment(name)


def built_in_environment(name: str) -> Environment:
    if known := environment_index().find(name):
        return known
    nearest = ", ".join(environment_index().nearest(name))
    raise UsageError(
        f"no environment {name!r}; the nearest are {nearest}. `whichroom scenes` lists them all."
    )


def _read_environment(path: Path) -> Environment:
    try:
        table = {key.lower(): value for key, value in tomli.loads(read_text(path)).items()}
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from error
    if strays := table.keys() - {"id", "extends", "scenes", "describe"}:
        raise UsageError(
            f"{path}: unknown key {min(strays)!r}; the keys are id, extends, scenes and describe"
        )

    def texts(key: str, value: object) -> list[str]:
        listed: list[Any] = value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) for text in listed):
            raise UsageError(f"{path}: {key} must be text or a list of texts")
        return listed

    if not isinstance(describe := table.get("describe", {}), dict):
        raise UsageError(f"{path}: describe must be a table of name = description")
    described = {
        name_key(name): choose_scene(name, texts(f"describe.{name}", words))
        for name, words in describe.items()
    }
    inherited: list[Scene] = []
    for parent in texts("extends", table.get("extends", [])):
        if parent.lower().endswith(".toml"):
            raise UsageError(f"{path}: extends takes built-in environments, not {parent!r}")
        inherited += choose_environment(parent).scenes
    listed = [
        described.get(name_key(name)) or choose_scene(name)
        for name in texts("scenes", table.get("scenes", []))
    ]
    by_id = {scene.id: scene for scene in (*inherited, *listed, *described.values())}
    if not by_id:
        raise UsageError(f"{path} lists no scenes")
    return Environment(str(table.get("id", path.stem)), choose_scenes(by_id.values()))
