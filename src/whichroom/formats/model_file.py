"""A model on disk. docs/reference.md describes it."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from whichroom.encoder.encoders import Encoder
from whichroom.formats.container import Arrays, holds, peek, read_container, stored_encoder, write_container
from whichroom.recognition.objects.reranking import WordVectors
from whichroom.recognition.taught.model import Memory, Model, Network
from whichroom.storage import check_rooms_kept
from whichroom.taxonomy.catalogue import Scene
from whichroom.taxonomy.names import name_key
from whichroom.taxonomy.packing import pack_environment, pack_scene, unpack_environment, unpack_scene

VERSION = 1
PLAIN_FIELDS = ("familiarity_weight", "head", "sharpness", "presence_bias")
PLAIN_ARRAYS = ("directions", "weights", "code", "column_weights")


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    fields, arrays = pack_model(model)
    write_container(path, "model", VERSION, {"encoder": model.encoder.checkpoint.id, **fields}, arrays)


def load_model(path: str | os.PathLike[str]) -> Model:
    fields, arrays = read_container(path, "model", VERSION)
    return unpack_model(stored_encoder(fields["encoder"], path), fields, arrays)


def check_taught_rooms_kept(path: str | os.PathLike[str], scenes: Iterable[Scene]) -> None:
    """Refuse to replace a model, or a bundle with one, that was taught scenes besides these."""
    fields = peek(path)
    if holds(path, "bundle"):
        fields = fields.get("model") or {}
    held = fields.get("scenes") or []
    kept = {name_key(scene.id) for scene in scenes}
    ids = [packed if isinstance(packed, str) else packed["id"] for packed in held]
    check_rooms_kept(path, (id_ for id_ in ids if name_key(id_) not in kept))


def pack_model(model: Model) -> tuple[dict[str, Any], Arrays]:
    fields = {name: getattr(model, name) for name in PLAIN_FIELDS}
    fields["scenes"] = [pack_scene(scene) for scene in model.scenes]
    fields["environment"] = model.environment and pack_environment(model.environment)
    arrays = {name: array for name in PLAIN_ARRAYS if (array := getattr(model, name)) is not None}
    memory = model.memory
    arrays |= {
        "memory.centre": memory.centre,
        "memory.views": memory.views.astype(np.float16),
        "memory.starts": memory.starts,
    }
    if network := model.network:
        fields["network_side"] = network.side
        arrays["network"] = np.frombuffer(network.graph, np.uint8)
    if table := model.word_vectors:
        fields |= {"words": model.words, "word_sharpness": table.sharpness}
        arrays |= {
            f"words.{name}": getattr(table, name).astype(np.float32)
            for name in ("objects", "scenes", "weights")
        }
    return fields, arrays


def unpack_model(encoder: Encoder, fields: dict[str, Any], arrays: Arrays) -> Model:
    plain: dict[str, Any] = {name: fields[name] for name in PLAIN_FIELDS}
    plain |= {name: arrays.get(name) for name in PLAIN_ARRAYS}
    model = Model(
        encoder=encoder,
        scenes=tuple(map(unpack_scene, fields["scenes"])),
        environment=fields["environment"] and unpack_environment(fields["environment"]),
        memory=Memory(
            arrays["memory.centre"], arrays["memory.views"].astype(np.float32), arrays["memory.starts"]
        ),
        network=Network(arrays["network"].tobytes(), fields["network_side"]) if "network" in arrays else None,
        **plain,
    )
    if "words" not in fields:
        return model
    table = WordVectors(
        arrays["words.objects"], arrays["words.scenes"], arrays["words.weights"], fields["word_sharpness"]
    )
    return replace(model, words=tuple(fields["words"]), word_vectors=table)
