"""A bundle on disk. docs/reference.md describes it."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from whichroom.formats.container import Arrays, checksum, read_container, stored_encoder, write_container
from whichroom.formats.model_file import VERSION as MODEL_VERSION
from whichroom.formats.model_file import pack_model, unpack_model
from whichroom.recognition.presets import DEFAULT_PRESET
from whichroom.recognition.setup import Setup
from whichroom.storage import File
from whichroom.taxonomy.packing import pack_environment, pack_scene, unpack_environment, unpack_scene

if TYPE_CHECKING:
    from whichroom.taxonomy.sites import Sites

VERSION = 2
# What the names of a smaller encoder's arrays start with.
QUICK = "quick."


def save_bundle(setup: Setup, path: File) -> None:
    """`setup` is from `Engine.standalone_setup`."""
    fields, arrays = _pack_choices(setup)
    own_scenes = setup.own_scenes
    fields["own_scenes"] = list(map(pack_scene, own_scenes))
    arrays["words"] = np.array(list(setup.words.values()))
    for encoder, graphs in setup.graphs.items():
        prefix = ""
        if encoder != setup.encoder:
            prefix = QUICK
            fields["quick_encoder"] = encoder.checkpoint.id
        arrays[f"{prefix}directions"] = np.array([setup.directions[encoder][scene] for scene in own_scenes])
        for name, graph in graphs.items():
            arrays[f"{prefix}graph.{name}"] = np.frombuffer(graph, np.uint8)
    write_container(path, "bundle", VERSION, fields, arrays)


def fingerprint(setup: Setup) -> str:
    """Differs whenever any choice does."""
    fields, arrays = _pack_choices(setup)
    return checksum(json.dumps(fields), {name: np.ascontiguousarray(each) for name, each in arrays.items()})


def _pack_choices(setup: Setup) -> tuple[dict[str, Any], Arrays]:
    model_fields, model_arrays = pack_model(setup.model) if setup.model else (None, {})
    arrays = {f"model.{name}": array for name, array in model_arrays.items()}
    fields = {
        "encoder": setup.encoder.checkpoint.id,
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

    encoder = stored_encoder(fields["encoder"], path)
    prefixes = {encoder: ""}
    if "quick_encoder" in fields:
        prefixes[stored_encoder(fields["quick_encoder"], path)] = QUICK
    own_scenes = list(map(unpack_scene, fields["own_scenes"]))
    directions = {}
    graphs = {}
    for each, prefix in prefixes.items():
        directions[each] = dict(zip(own_scenes, arrays[f"{prefix}directions"], strict=True))
        graphs[each] = {name: graph.tobytes() for name, graph in under(f"{prefix}graph.").items()}
    return Setup(
        encoder=encoder,
        environment=fields["environment"] and unpack_environment(fields["environment"]),
        scenes=fields["scenes"] and tuple(map(unpack_scene, fields["scenes"])),
        sites=fields["sites"] and _unpack_sites(fields, arrays),
        model=fields["model"] and unpack_model(encoder, fields["model"], under("model.")),
        words=dict(zip(fields["words"], arrays["words"], strict=True)),
        rerank=fields["rerank"],
        preset=fields["preset"],
        rotate=fields["rotate"],
        directions=directions,
        graphs=graphs,
    )


def _unpack_sites(fields: dict[str, Any], arrays: Arrays) -> "Sites":
    from whichroom.taxonomy.sites import Sites

    if fields["version"] == 1:
        return Sites.from_text(fields["sites"])
    return Sites.unpack(fields["sites"], arrays["sites.table"], arrays["sites.outlines"].tobytes())
