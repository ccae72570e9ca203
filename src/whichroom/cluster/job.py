"""Split the unfinished photos into parts, and hand them to Ray."""

import hashlib
import logging
import os
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet
import ray
import ray.data
from pyarrow import fs

from whichroom.cluster.store import Store, finished, name_of, photos_in
from whichroom.cluster.worker import Worker
from whichroom.encoder.devices import choose_device
from whichroom.errors import SourceError, UsageError
from whichroom.formats.bundle_file import fingerprint
from whichroom.parallel import usable_cores
from whichroom.progress import Progress, silent
from whichroom.recognition.engine import Engine
from whichroom.recognition.request import Request

# In photos. A smaller part spends its time on starting.
SMALLEST_PART = 8
# A larger one loses too much work when a worker dies.
LARGEST_PART = 2_000
# Enough for the workers to finish at about the same time.
PARTS_PER_WORKER = 40
# Behind ray://, the server that the cluster starts for each client sometimes fails to.
CONNECTION_TRIES = 3


class Tally(NamedTuple):
    classified: int
    failed: int
    skipped: int


def classify_on_ray(
    engine: Engine,
    source: str,
    output: str,
    request: Request,
    address: str | None = None,
    progress: Progress = silent,
) -> Tally:
    photos = Store.at(source)
    results = Store.at(output)
    setup = engine.setup
    job = hashlib.sha256(repr((fingerprint(setup), request, setup.fix)).encode()).hexdigest()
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
    standalone = engine.standalone_setup()
    _connect(address)
    resource = "GPU" if choose_device(setup.device).batch > 1 else "CPU"
    if not (workers := int(ray.cluster_resources().get(resource, 0))):
        raise UsageError(f"the cluster has no {resource}")
    size = min(max(len(paths) // (workers * PARTS_PER_WORKER), SMALLEST_PART), LARGEST_PART)
    parts = [{"paths": b"\0".join(paths[start : start + size])} for start in range(0, len(paths), size)]
    # In a list, the reference is not resolved until a worker asks.
    arguments = [ray.put(standalone)], request, photos, results, job
    work = partial(_classify_parts, parts, arguments, min(workers, len(parts)), resource)
    if (address or os.environ.get("RAY_ADDRESS", "")).startswith("ray://"):
        # Ray Data cannot be driven through Ray's client, so a task on the cluster drives it.
        counts = ray.get(ray.remote(lambda: list(work())).options(num_cpus=0, max_retries=0).remote())
    else:
        counts = list(progress(work(), total=len(parts)))
    rows, failed = (int(sum(column)) for column in zip(*counts, strict=True))
    return Tally(rows - failed, failed, len(found) - len(paths))


def _classify_parts(
    parts: list[dict[str, bytes]], arguments: tuple[Any, ...], workers: int, resource: str
) -> Iterator[tuple[int, int]]:
    """For each part as it is finished: its rows, and how many of them are errors."""
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    dataset = ray.data.from_items(parts, override_num_blocks=len(parts)).map(
        Worker,
        fn_constructor_args=arguments,
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=int(resource == "CPU"),
        num_gpus=int(resource == "GPU"),
    )
    for batch in dataset.iter_batches(batch_size=None):
        yield from zip(batch["rows"], batch["failed"], strict=True)


def _connect(address: str | None) -> None:
    local: dict[str, Any] = (
        {}
        if address or "RAY_ADDRESS" in os.environ
        else {"include_dashboard": False, "num_cpus": usable_cores(), "_node_ip_address": "127.0.0.1"}
    )
    for tries_left in reversed(range(CONNECTION_TRIES)):
        try:
            ray.init(
                address or ("local" if local else None),
                ignore_reinit_error=True,
                logging_level=logging.WARNING,
                log_to_driver=False,
                **local,
            )
            return
        except ConnectionError as error:
            if not (tries_left and isinstance(error, ConnectionAbortedError)):
                raise SourceError(f"cannot reach the Ray cluster: {error}") from error
            ray.shutdown()
