"""Scenes and environments as JSON, for stored files. A built-in one is its id alone."""

from dataclasses import asdict
from typing import Any

from whichroom.taxonomy.catalogue import Environment, Scene, environments, frozen, scenes


def pack_scene(scene: Scene) -> Any:
    return scene.id if scenes().get(scene.id) == scene else asdict(scene)


def unpack_scene(packed: Any) -> Scene:
    return scenes()[packed] if isinstance(packed, str) else Scene(**frozen(packed))


def pack_environment(environment: Environment) -> Any:
    if environments().get(environment.id) == environment:
        return environment.id
    return {"id": environment.id, "scenes": list(map(pack_scene, environment.scenes))}


def unpack_environment(packed: Any) -> Environment:
    if isinstance(packed, str):
        return environments()[packed]
    return Environment(packed["id"], tuple(map(unpack_scene, packed["scenes"])))
