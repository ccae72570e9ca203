"""What runs on each core of the cluster."""

import hashlib
import os
import secrets
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet
import ray
import ray.data

from whichroom.cluster.store import RETRY, Store, name_of
from whichroom.encoder.devices import choose_device
from whichroom.errors import PictureError, StorageError
from whichroom.parallel import ordered_map
from whichroom.recognition.engine import Engine
from whichroom.recognition.request import Request
from whichroom.recognition.result import Failure
from whichroom.sources.photos.decoding import MAX_BYTES, Photo, read_photo

_BOXED = [("score", pa.float32()), ("box", pa.list_(pa.float32()))]
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("source", "scene", "environment", "alternative", "error")),
        ("confidence", pa.float32()),
        ("top", pa.list_(pa.struct([("scene", pa.string()), ("probability", pa.float32())]))),
        ("objects", pa.list_(pa.struct([("name", pa.string()), *_BOXED]))),
        ("doors", pa.list_(pa.struct([*_BOXED, ("bearing", pa.float32())]))),
    ]
)


class Worker:
    """Writes each part under a name made from its paths, so a retried task replaces its own work."""

    def __init__(self, setup: list[Any], request: Request, source: Store, output: Store, job: str) -> None:
        """`setup` holds Ray's reference to a standalone one."""
        self._engine = Engine(ray.get(setup[0]))
        self._request = request
        self._source = source
        self._output = output
        self._job = job

    def __call__(self, row: dict[str, Any]) -> dict[str, int]:
        # Two at once, so that fetching overlaps encoding.
        workers = max(choose_device(self._engine.setup.device).batch, 2 if self._source.scheme else 1)
        outcomes = list(ordered_map(self._classify, row["paths"].split(b"\0"), workers))
        name = f"{self._output.root}/part-{hashlib.sha256(row['paths']).hexdigest()[:24]}"
        self._write(name + RETRY, [record for record, may_pass in outcomes if may_pass])
        self._write(f"{name}.parquet", [record for record, may_pass in outcomes if not may_pass])
        return {"rows": len(outcomes), "failed": sum("error" in record for record, _ in outcomes)}

    def _classify(self, path: bytes) -> tuple[dict[str, Any], bool]:
        """The photo's row, and whether it holds an error that may pass."""
        source = name_of(self._source, path)
        try:
            photo = self._read(os.fsdecode(path))
        except PictureError as error:
            return Failure(source, str(error)).to_dict(), isinstance(error, StorageError)
        result = self._engine.recognise(photo, self._request, threads=1)
        return replace(result, source=source).to_dict(), False

    def _write(self, target: str, records: list[dict[str, Any]]) -> None:
        files, root, _ = self._output
        if records:
            hidden = f"{root}/.{secrets.token_hex(8)}.partial"
            table = pa.Table.from_pylist(records, SCHEMA.with_metadata({"whichroom": self._job}))
            pyarrow.parquet.write_table(table, hidden, filesystem=files)
            files.move(hidden, target)
        elif files.get_file_info(target).is_file:
            # An earlier try at this part wrote it.
            files.delete_file(target)

    def _read(self, path: str) -> Photo:
        if not self._source.scheme:
            return read_photo(path)
        try:
            with self._source.files.open_input_file(path) as file:
                return read_photo(file.read(min(file.size(), MAX_BYTES + 1)))
        except OSError as error:
            raise StorageError(str(error)) from error
