"""Classify a large collection on Ray Data, into Parquet."""

import hashlib
import logging
import os
import secrets
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from whichroom.bundling import bundle
from whichroom.errors import MissingExtraError, PictureError, SourceError, UsageError
from whichroom.parallel import ordered_map
from whichroom.progress import Progress, silent
from whichroom.recognizer import Recognizer, Request
from whichroom.sources.folders import PHOTO_SUFFIXES, SYSTEM_FOLDERS, find_photos
from whichroom.sources.photos import MAX_BYTES, Photo, read_photo
from whichroom.sources.streams import Pending

# Ray reads these as it loads: no reports to its makers, and no copying of the current folder to workers.
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
try:
    import pyarrow as pa
    import pyarrow.parquet
    import ray
    import ray.data
    from pyarrow import fs
except ModuleNotFoundError as error:
    raise MissingExtraError("cluster", error.name) from error

SMALLEST_PART, LARGEST_PART, PARTS_PER_WORKER = 8, 2_000, 40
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


class Tally(NamedTuple):
    classified: int
    failed: int
    skipped: int


class Store(NamedTuple):
    files: Any
    root: str
    scheme: str
    """Such as "s3://"; empty for a local path."""

    @classmethod
    def at(cls, location: str) -> "Store":
        if "://" not in location:
            return cls(fs.LocalFileSystem(), os.path.abspath(location), "")
        try:
            files, root = fs.FileSystem.from_uri(location)
            return cls(files, root, f"{location.partition('://')[0]}://")
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot open {location}: {error}") from error


class Worker:
    """Writes each part under a name made from its paths, so a retried task replaces its own work."""

    def __init__(
        self, packed: Any, choices: dict[str, Any], request: Request, source: Store, output: Store, job: str
    ) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "bundle").write_bytes(ray.get(packed[0]))
            self._recognizer = Recognizer(bundle=Path(folder, "bundle"), **choices)
        self._request, self._source, self._output, self._job = request, source, output, job

    def __call__(self, row: dict[str, Any]) -> dict[str, int]:
        paths = row["paths"].split(b"\0")
        pending = (
            Pending(_name(self._source, path), partial(self._read, os.fsdecode(path))) for path in paths
        )
        # Two at once, so that fetching overlaps encoding.
        workers = max(self._recognizer.encoder.batch, 2 if self._source.scheme else 1)
        records = [
            each.to_dict()
            for each in ordered_map(
                partial(self._recognizer.attempt, request=self._request), pending, workers
            )
        ]
        files, root, _ = self._output
        hidden = f"{root}/.{secrets.token_hex(8)}.partial"
        table = pa.Table.from_pylist(records, SCHEMA.with_metadata({"whichroom": self._job}))
        pyarrow.parquet.write_table(table, hidden, filesystem=files)
        files.move(hidden, f"{root}/part-{hashlib.sha256(row['paths']).hexdigest()[:24]}.parquet")
        return {"rows": len(records), "failed": sum("error" in record for record in records)}

    def _read(self, path: str) -> Photo:
        if not self._source.scheme:
            return read_photo(path)
        try:
            with self._source.files.open_input_file(path) as file:
                return read_photo(file.read(min(file.size(), MAX_BYTES + 1)))
        except OSError as error:
            raise PictureError(str(error)) from error


def _name(store: Store, path: bytes) -> str:
    return store.scheme + path.decode(errors="backslashreplace")


def _photos(store: Store) -> Iterator[str]:
    if not store.scheme:
        yield from find_photos([store.root])
        return
    for entry in store.files.get_file_info(fs.FileSelector(store.root, recursive=True)):
        path = PurePosixPath(entry.path)
        hidden = any(part[0] == "." or part in SYSTEM_FOLDERS for part in path.relative_to(store.root).parts)
        if entry.is_file and path.suffix.lower() in PHOTO_SUFFIXES and not hidden:
            yield entry.path


def _finished(output: Store, job: str) -> set[str]:
    done: set[str] = set()
    for entry in output.files.get_file_info(fs.FileSelector(output.root)):
        if entry.base_name.startswith("part-") and entry.extension == "parquet":
            part = pyarrow.parquet.read_table(entry.path, columns=["source"], filesystem=output.files)
            if (part.schema.metadata or {}).get(b"whichroom") != job.encode():
                raise UsageError(
                    f"{output.root} holds results made with other options; choose another folder"
                )
            done.update(part["source"].to_pylist())
    return done


def classify_on_ray(
    recognizer: Recognizer,
    source: str,
    output: str,
    request: Request,
    choices: dict[str, Any],
    address: str | None = None,
    progress: Progress = silent,
) -> Tally:
    """`choices` are the `Recognizer` options that a bundle does not hold: the device, preset and GPS fix."""
    photos, results = Store.at(source), Store.at(output)
    with tempfile.TemporaryDirectory() as folder:
        bundle(recognizer, Path(folder, "bundle"))
        packed = Path(folder, "bundle").read_bytes()
    taught = recognizer.model
    model = taught and (
        taught.head,
        taught.weights.tobytes(),
        taught.network and hashlib.sha256(taught.network.graph).digest(),
    )
    settings = (
        recognizer.candidates.scenes,
        model,
        list(recognizer.setup.words),
        recognizer.setup.rerank,
        request,
        choices["gps"],
        choices["preset"],
    )
    job = hashlib.sha256(repr(settings).encode()).hexdigest()
    try:
        if photos.files.get_file_info(photos.root).type != fs.FileType.Directory:
            raise UsageError(f"{source} is not a folder")
        if not (found := sorted(map(os.fsencode, _photos(photos)))):
            raise UsageError(f"no photos in {source}")
        results.files.create_dir(results.root)
        done = _finished(results, job)
    except (OSError, pa.ArrowInvalid) as error:
        raise SourceError(f"cannot use {source} and {output}: {error}") from error
    if not (paths := [path for path in found if _name(photos, path) not in done]):
        return Tally(0, 0, len(found))
    _connect(address)
    resource = "GPU" if recognizer.encoder.batch > 1 else "CPU"
    if not (workers := int(ray.cluster_resources().get(resource, 0))):
        raise UsageError(f"the cluster has no {resource}")
    size = min(max(len(paths) // (workers * PARTS_PER_WORKER), SMALLEST_PART), LARGEST_PART)
    parts = [{"paths": b"\0".join(paths[start : start + size])} for start in range(0, len(paths), size)]
    dataset = ray.data.from_items(parts, override_num_blocks=len(parts)).map(
        Worker,
        # In a list, the reference is not resolved until the worker asks.
        fn_constructor_args=([ray.put(packed)], choices, request, photos, results, job),
        compute=ray.data.ActorPoolStrategy(size=min(workers, len(parts))),
        num_cpus=int(resource == "CPU"),
        num_gpus=int(resource == "GPU"),
    )
    counts = list(
        progress(
            (
                row
                for batch in dataset.iter_batches(batch_size=None)
                for row in zip(batch["rows"], batch["failed"], strict=True)
            ),
            total=len(parts),
        )
    )
    rows, failed = (int(sum(column)) for column in zip(*counts, strict=True))
    return Tally(rows - failed, failed, len(found) - len(paths))


def _connect(address: str | None) -> None:
    local: dict[str, Any] = (
        {}
        if address or "RAY_ADDRESS" in os.environ
        else {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    )
    try:
        ray.init(
            address or ("local" if local else None),
            ignore_reinit_error=True,
            logging_level=logging.WARNING,
            log_to_driver=False,
            **local,
        )
    except ConnectionError as error:
        raise SourceError(f"cannot reach the Ray cluster: {error}") from error
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
