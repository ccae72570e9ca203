"""Split the unfinished photos into parts, and hand them to Ray."""

import hashlib
import logging
import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet
import ray
import ray.data
from pyarrow import fs

from whichroom.bundling import bundle
from whichroom.cluster.store import Store, finished, name_of, photos_in
from whichroom.cluster.worker import Worker
from whichroom.errors import SourceError, UsageError
from whichroom.progress import Progress, silent
from whichroom.recognizer import Recognizer, Request

SMALLEST_PART, LARGEST_PART, PARTS_PER_WORKER = 8, 2_000, 40


class Tally(NamedTuple):
    classified: int
    failed: int
    skipped: int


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
        if not (found := sorted(map(os.fsencode, photos_in(photos)))):
            raise UsageError(f"no photos in {source}")
        results.files.create_dir(results.root)
        done = finished(results, job)
    except (OSError, pa.ArrowInvalid) as error:
        raise SourceError(f"cannot use {source} and {output}: {error}") from error
    if not (paths := [path for path in found if name_of(photos, path) not in done]):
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
