"""A bundle on disk. docs/formats.md describes it."""

import os
from collections.abc import Mapping

import numpy as np

from whichroom.recognition.setup import Setup
from whichroom.sources.container import Arrays, read_container, write_container
from whichroom.sources.model_file import VERSION as MODEL_VERSION
from whichroom.sources.model_file import pack_model, unpack_model
from whichroom.taxonomy.catalogue import scenes
from whichroom.taxonomy.packing import pack_environment, pack_scene, unpack_environment, unpack_scene

VERSION = 1


def save_bundle(setup: Setup, graphs: Mapping[str, bytes], path: str | os.PathLike[str]) -> None:
    model_fields, model_arrays = pack_model(setup.model) if setup.model else (None, {})
    environments = [
        setup.environment,
        setup.model and setup.model.environment,
        *(setup.sites.environments if setup.sites else ()),
    ]
    named = [*(setup.scenes or ()), *(scene for each in environments if each for scene in each.scenes)]
    worded = {*scenes().values(), *(setup.model.scenes if setup.model else ())}
    own = list(dict.fromkeys(scene for scene in named if scene not in worded))
    fields = {
        "environment": setup.environment and pack_environment(setup.environment),
        "scenes": setup.scenes and list(map(pack_scene, setup.scenes)),
        "sites": setup.sites and setup.sites.pack(),
        "model": model_fields and {"version": MODEL_VERSION, **model_fields},
        "rerank": setup.rerank,
        "own_scenes": list(map(pack_scene, own)),
        "words": list(setup.words),
    }
    arrays = {f"model.{name}": array for name, array in model_arrays.items()}
    arrays |= {f"graph.{part}": np.frombuffer(graph, np.uint8) for part, graph in graphs.items()}
    arrays["directions"] = setup.space.scene_directions(own) if own else np.zeros(0)
    arrays["words"] = np.array(list(setup.words.values()))
    write_container(path, "bundle", VERSION, fields, arrays)


def load_bundle(path: str | os.PathLike[str]) -> Setup:
    fields, arrays = read_container(path, "bundle", VERSION)

    def under(prefix: str) -> Arrays:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    sites = None
    if fields["sites"]:
        from whichroom.taxonomy.sites import Sites

        sites = Sites.unpack(fields["sites"])
    return Setup(
        environment=fields["environment"] and unpack_environment(fields["environment"]),
        scenes=fields["scenes"] and tuple(map(unpack_scene, fields["scenes"])),
        sites=sites,
        model=fields["model"] and unpack_model(fields["model"], under("model.")),
        words=dict(zip(fields["words"], arrays["words"], strict=True)),
        rerank=fields["rerank"],
        directions=dict(zip(map(unpack_scene, fields["own_scenes"]), arrays["directions"], strict=True)),
        graphs={part: graph.tobytes() for part, graph in under("graph.").items()},
    )
