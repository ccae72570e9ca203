"""A bundle on disk. docs/reference.md describes it."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from whichroom.formats.container import Arrays, checksum, read_container, write_container
from whichroom.formats.model_file import VERSION as MODEL_VERSION
from whichroom.formats.model_file import pack_model, unpack_model
from whichroom.recognition.presets import DEFAULT_PRESET
from whichroom.recognition.setup import Setup
from whichroom.storage import File
from whichroom.taxonomy.catalogue import scenes
from whichroom.taxonomy.packing import pack_environment, pack_scene, unpack_environment, unpack_scene

if TYPE_CHECKING:
    from whichroom.taxonomy.sites import Sites

VERSION = 2


def save_bundle(setup: Setup, graphs: Mapping[str, bytes], path: File) -> None:
    fields, arrays = _pack_choices(setup)
    named = [*(setup.scenes or ()), *(scene for each in setup.environments for scene in each.scenes)]
    worded = {*scenes().values(), *(setup.model.scenes if setup.model else ())}
    own = list(dict.fromkeys(scene for scene in named if scene not in worded))
    fields["own_scenes"] = list(map(pack_scene, own))
    arrays["directions"] = setup.space.scene_directions(own) if own else np.zeros(0)
    arrays["words"] = np.array(list(setup.words.values()))
    arrays |= {f"graph.{name}": np.frombuffer(graph, np.uint8) for name, graph in graphs.items()}
    write_container(path, "bundle", VERSION, fields, arrays)


def fingerprint(setup: Setup) -> str:
    """Differs whenever any choice does."""
    fields, arrays = _pack_choices(setup)
    return checksum(json.dumps(fields), {name: np.ascontiguousarray(each) for name, each in arrays.items()})


def _pack_choices(setup: Setup) -> tuple[dict[str, Any], Arrays]:
    model_fields, model_arrays = pack_model(setup.model) if setup.model else (None, {})
    arrays = {f"model.{name}": array for name, array in model_arrays.items()}
    fields = {
        "environment": setup.environment and pack_environment(setup.environment),
        "scenes": setup.scenes and list(map(pack_scene, setup.scenes)),
        "sites": None,
        "model": model_fields and {"version": MODEL_VERSION, **model_fields},
        "rerank": setup.rerank,
        "preset": setup.preset,
        "rotate": setup.rotate,
        "words": list(setup.words),
    }
    if setup.sites:
        fields["sites"], arrays["sites.table"], outlines = setup.sites.pack()
        arrays["sites.outlines"] = np.frombuffer(outlines, np.uint8)
    return fields, arrays


def load_bundle(path: File) -> Setup:
    fields, arrays = read_container(path, "bundle", VERSION)
    if fields["version"] == 1:
        # There, `false` stood for the default, under which a model's own table applies.
        fields |= {"rerank": fields["rerank"] or None, "preset": DEFAULT_PRESET, "rotate": None}

    def under(prefix: str) -> Arrays:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    return Setup(
        environment=fields["environment"] and unpack_environment(fields["environment"]),
        scenes=fields["scenes"] and tuple(map(unpack_scene, fields["scenes"])),
        sites=fields["sites"] and _unpack_sites(fields, arrays),
        model=fields["model"] and unpack_model(fields["model"], under("model.")),
        words=dict(zip(fields["words"], arrays["words"], strict=True)),
        rerank=fields["rerank"],
        preset=fields["preset"],
        rotate=fields["rotate"],
        directions=dict(zip(map(unpack_scene, fields["own_scenes"]), arrays["directions"], strict=True)),
        graphs={name: graph.tobytes() for name, graph in under("graph.").items()},
    )


def _unpack_sites(fields: dict[str, Any], arrays: Arrays) -> "Sites":
    from whichroom.taxonomy.sites import Sites

    if fields["version"] == 1:
        return Sites.from_text(fields["sites"])
    return Sites.unpack(fields["sites"], arrays["sites.table"], arrays["sites.outlines"].tobytes())
