"""The built-in scenes and environments."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli

from whichroom.taxonomy.names import NameIndex

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Scene:
    id: str
    name: str
    """What the text tower is told the scene is called."""
    descriptions: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    places365: tuple[str, ...] = ()
    kind_of: str | None = None
    objects: tuple[str, ...] = ()

    @property
    def family(self) -> str:
        """Scenes of one family look alike, so one is no evidence against another."""
        return self.kind_of or self.id


@dataclass(frozen=True)
class Environment:
    id: str
    scenes: tuple[Scene, ...]
    description: str = ""
    aliases: tuple[str, ...] = ()
    osm: tuple[str, ...] = ()
    file: Path | None = field(default=None, compare=False, repr=False)
    """Where a user's own was read from."""

    def __hash__(self) -> int:
        # Hashing every scene's wording, once for each of thousands of sites, takes seconds.
        return hash(self.id)


def read_table(name: str) -> dict[str, Any]:
    return tomli.loads((files("whichroom.taxonomy") / f"{name}.toml").read_text("utf-8"))


def frozen(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}


@cache
def scenes() -> dict[str, Scene]:
    return {id_: Scene(id_, **frozen(fields)) for id_, fields in read_table("scenes").items()}


def usual_objects(*ids: str) -> set[str]:
    """What any of these scenes usually holds, as far as they are built in."""
    return {word for id_ in ids if id_ in scenes() for word in scenes()[id_].objects}


def kind_of(scene: str) -> str:
    """The family of a built-in scene. Any other is its own."""
    return scenes()[scene].family if scene in scenes() else scene


@cache
def environments() -> dict[str, Environment]:
    return {
        id_: Environment(id_, **frozen({**fields, "scenes": [scenes()[scene] for scene in fields["scenes"]]}))
        for id_, fields in read_table("environments").items()
    }


@cache
def elsewhere() -> list[str]:
    return [text for texts in read_table("elsewhere").values() for text in texts]


@cache
def outside_places() -> int:
    """How many of `elsewhere` are places. The rest are views that show no place."""
    return len(read_table("elsewhere")["places"])


@cache
def scene_index() -> NameIndex[Scene]:
    merges = [(category, scene.id) for scene in scenes().values() for category in scene.places365]
    names = [(name, scene.id) for scene in scenes().values() for name in (scene.name, *scene.aliases)]
    return NameIndex(scenes(), [*merges, *names])


@cache
def environment_index() -> NameIndex[Environment]:
    aliases = [(alias, each.id) for each in environments().values() for alias in each.aliases]
    return NameIndex(environments(), aliases)
