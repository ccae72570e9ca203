"""Turn what a user typed into scenes and environments."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import tomli

from whichroom.errors import UsageError
from whichroom.taxonomy.catalogue import UNKNOWN, Environment, Scene, environment_index, scene_index
from whichroom.taxonomy.names import NameIndex, name_key
from whichroom.taxonomy.scene_lists import scene_entries, split_list
from whichroom.textfiles import read_text

EnvironmentChoice: TypeAlias = str | os.PathLike[str] | Environment
SceneChoice: TypeAlias = str | os.PathLike[str] | Iterable[str | Scene]

MAX_SCENES = 5_000
MAX_WORDING = 500
# Close enough to a known name that a slip is likelier than a new scene.
TYPO_SIMILARITY = 0.85
# A shorter word is one letter from many others, as "logo" is from "loo".
SHORTEST_TYPO = 5


def choose_scene(name: str, descriptions: Iterable[str] = ()) -> Scene:
    """The built-in scene called `name`, or a new one. Descriptions replace the built-in ones."""
    return _choose_together([_Entry.of(name, descriptions)])[0]


def choose_scenes(choice: SceneChoice, taught: Iterable[Scene] = ()) -> tuple[Scene, ...]:
    """From a list, a string with commas, or a file. An entry is `name` or `name=description`."""
    listed = scene_entries(choice) if isinstance(choice, str | os.PathLike) else list(choice)
    if len(listed) > MAX_SCENES:
        raise UsageError(f"{len(listed):,} scenes is past the limit of {MAX_SCENES:,}")
    if not listed:
        raise UsageError("the list of scenes is empty")
    known = {name_key(scene.id): scene for scene in taught}
    entries: list[_Entry | Scene] = []
    for each in listed:
        if isinstance(each, str):
            entry = _Entry.parse(each)
            entries.append(known.get(name_key(entry.name), entry))
        else:
            entries.append(each)
    chosen: dict[str, Scene] = {}
    for scene in _choose_together(entries):
        if chosen.setdefault(name_key(scene.id), scene).descriptions != scene.descriptions:
            raise UsageError(f"the scene {scene.id!r} is listed twice, with different descriptions")
    return tuple(chosen.values())


def built_in_meanings(names: Collection[str]) -> dict[str, Scene | None]:
    """The built-in scene that each name stands for, if any. "toilet" beside "bathroom" is another room."""
    meanings = {name: scene_index().find(name) for name in names}
    claims: dict[Scene | None, set[str]] = defaultdict(set)
    for name, scene in meanings.items():
        claims[scene].add(name_key(name))
    return {
        name: scene if scene and (len(claims[scene]) == 1 or name_key(name) == name_key(scene.id)) else None
        for name, scene in meanings.items()
    }


class _Entry(NamedTuple):
    name: str
    descriptions: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "_Entry":
        name, _, description = text.partition("=")
        return cls.of(name, [description])

    @classmethod
    def of(cls, name: str, descriptions: Iterable[str]) -> "_Entry":
        name = " ".join(name.split())
        wording = tuple(" ".join(text.split()) for text in descriptions if text.strip())
        if max(map(len, (name, *wording))) > MAX_WORDING:
            raise UsageError(f"a scene's name or description is past the limit of {MAX_WORDING} characters")
        if name_key(name) in ("", UNKNOWN):
            raise UsageError(f"a scene cannot be called {name!r}")
        return cls(name, wording)


def _choose_together(entries: Sequence[_Entry | Scene]) -> list[Scene]:
    meanings = built_in_meanings([each.name if isinstance(each, _Entry) else each.id for each in entries])
    _check_spelling([each for each in entries if isinstance(each, _Entry)])
    chosen = []
    for entry in entries:
        if isinstance(entry, Scene):
            chosen.append(entry)
        elif known := meanings[entry.name]:
            chosen.append(replace(known, descriptions=entry.descriptions or known.descriptions))
        else:
            kind = scene_index().find(entry.name)
            spoken = entry.name.replace("_", " ")
            chosen.append(
                Scene(entry.name, spoken, entry.descriptions, kind_of=kind.family if kind else None)
            )
    return chosen


def _check_spelling(entries: list[_Entry]) -> None:
    """Among built-in names, a near miss is a slip. In a list of other words, "Korridor" is meant."""
    new = [entry for entry in entries if not scene_index().find(entry.name)]
    built_in = len(entries) - len(new)
    slips: list[tuple[str, list[str]]] = []
    own_words = 0
    for name, descriptions in new:
        if descriptions:
            continue
        nearest = scene_index().nearest(name, TYPO_SIMILARITY) if len(name) >= SHORTEST_TYPO else []
        if nearest:
            slips.append((name, nearest))
        else:
            own_words += 1
        if own_words > built_in:
            return
    if slips:
        name, nearest = slips[0]
        raise UsageError(
            f"no scene {name!r}; did you mean {' or '.join(nearest)}? "
            f'For a new scene of that name, describe it: "{name}=a few words about it".'
        )


def match_scene(name: str, ids: Iterable[str]) -> str | None:
    """Which of these scenes a name means, by any spelling or alias."""
    index = NameIndex({id_: id_ for id_ in ids}, [])
    built_in = scene_index().find(name)
    return index.find(name) or (index.find(built_in.id) if built_in else None)


def choose_words(choice: str | Iterable[str]) -> tuple[str, ...]:
    """More objects to look for, from a list or a string with commas."""
    if isinstance(choice, str) and choice.strip().lower().endswith((".txt", ".csv")):
        raise UsageError(f"words are given with commas between them, and not as a file such as {choice}")
    listed = split_list(choice) if isinstance(choice, str) else choice
    words = tuple(dict.fromkeys(word for text in listed if (word := " ".join(text.lower().split()))))
    if len(words) > MAX_SCENES or any(len(word) > MAX_WORDING for word in words):
        raise UsageError(f"the limit is {MAX_SCENES:,} words of {MAX_WORDING} characters each")
    return words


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
        name_key(name): _Entry.of(name, texts(f"describe.{name}", words)) for name, words in describe.items()
    }
    inherited: list[Scene] = []
    for parent in texts("extends", table.get("extends", [])):
        if parent.lower().endswith(".toml"):
            raise UsageError(f"{path}: extends takes built-in environments, not {parent!r}")
        inherited += choose_environment(parent).scenes
    listed = map(_Entry.parse, texts("scenes", table.get("scenes", [])))
    entries = {name_key(entry.name): entry for entry in listed} | described
    if len(entries) > MAX_SCENES:
        raise UsageError(f"{path}: {len(entries):,} scenes is past the limit of {MAX_SCENES:,}")
    by_id = {scene.id: scene for scene in (*inherited, *_choose_together(list(entries.values())))}
    if not by_id:
        raise UsageError(f"{path} lists no scenes")
    return Environment(str(table.get("id", path.stem)), choose_scenes(by_id.values()), file=path)
