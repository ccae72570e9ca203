"""The file format of models and bundles: safetensors, with a version and a checksum in its metadata."""

import hashlib
import json
import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from whichroom.encoder.encoders import ENCODERS, Encoder
from whichroom.errors import ModelError
from whichroom.storage import replacing

Arrays: TypeAlias = dict[str, NDArray[Any]]
MALFORMED = (SafetensorError, OSError, KeyError, TypeError, ValueError, RecursionError)


def checksum(fields: str, arrays: Arrays) -> str:
    digest = hashlib.sha256(fields.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {list(array.shape)}".encode())
        digest.update(array.data)
    return digest.hexdigest()


def write_container(
    path: str | os.PathLike[str], kind: str, version: int, fields: dict[str, Any], arrays: Arrays
) -> None:
    text = json.dumps({"format": f"whichroom {kind}", "version": version, **fields})
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with replacing(path) as partial:
        partial.write_bytes(save(arrays, {"whichroom": text, "sha256": checksum(text, arrays)}))


def peek(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The fields, unverified; none if it is not one of our files."""
    if not os.path.isfile(path):
        return {}
    try:
        with safe_open(path, framework="np") as file:
            return dict(json.loads(file.metadata()["whichroom"]))
    except MALFORMED:
        return {}


def holds(path: str | os.PathLike[str], kind: str) -> bool:
    return peek(path).get("format") == f"whichroom {kind}"


def read_container(path: str | os.PathLike[str], kind: str, newest: int) -> tuple[dict[str, Any], Arrays]:
    if not os.path.isfile(path):
        raise ModelError(f"cannot read the {kind} {path}: no such file")
    try:
        with safe_open(path, framework="np") as file:
            metadata = file.metadata()
            fields = json.loads(metadata["whichroom"])
            if fields["format"] != f"whichroom {kind}":
                raise ModelError(f"{path} is a {fields['format']}, not a {kind}")
            if fields["version"] > newest:
                raise ModelError(
                    f"{path} has the newer format {fields['version']}; upgrade whichroom to read it"
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if checksum(metadata["whichroom"], arrays) != metadata["sha256"]:
            raise ModelError(f"{path} is damaged: its checksum does not match")
    except ModelError:
        raise
    except MALFORMED as error:
        raise ModelError(f"{path} is damaged, or is not a whichroom {kind} ({error})") from error
    return fields, arrays


def stored_encoder(checkpoint_id: str, path: str | os.PathLike[str]) -> Encoder:
    """The encoder that the file at `path` names."""
    for encoder in ENCODERS.values():
        if encoder.checkpoint.id == checkpoint_id:
            return encoder
    raise ModelError(f"{path} belongs to the encoder {checkpoint_id}, which this release does not have")
