"""Work on a stream in several threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ContextDecorator
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

import loky
from threadpoolctl import OpenBLASController, ThreadpoolController

from whichroom.errors import UsageError

MAX_THREADS = 1024

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def usable_cores() -> int:
    """`WHICHROOM_THREADS`, else the cores that this process's affinity and its container's quota allow."""
    chosen = os.environ.get("WHICHROOM_THREADS", "").strip()
    if not chosen:
        return _allowed_cores()
    if not chosen.isdecimal() or not 1 <= int(chosen) <= MAX_THREADS:
        raise UsageError(f"WHICHROOM_THREADS must be a number from 1 to {MAX_THREADS}, not {chosen!r}")
    return int(chosen)


@cache
def _allowed_cores() -> int:
    return int(loky.cpu_count())


class _OneBlasThread(ContextDecorator):
    """BLAS threads spin for a while after each product, on the cores that the encoder needs."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    @cached_property
    def _blas(self) -> Any:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._blas.limit(limits=1)
                # Or only this thread could lift the limit, and another may be the last to leave.
                OpenBLASController.clear_controlling_thread()
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()
                OpenBLASController.clear_controlling_thread()


one_blas_thread = _OneBlasThread()


class Batcher(Generic[Item, Outcome]):
    """Calls from many threads, served in batches: whoever is first runs all that waited meanwhile."""

    def __init__(self, work: Callable[[list[Item]], list[Outcome]], limit: int) -> None:
        self._work = work
        self._limit = limit
        self._waiting: deque[tuple[Item, Future[Outcome]]] = deque()
        self._turn = threading.Lock()

    def __call__(self, item: Item) -> Outcome:
        own: Future[Outcome] = Future()
        self._waiting.append((item, own))
        with self._turn:
            while not own.done():
                batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), self._limit))]
                try:
                    for (_, future), outcome in zip(
                        batch, self._work([each for each, _ in batch]), strict=True
                    ):
                        future.set_result(outcome)
                except BaseException as error:
                    for _, future in batch:
                        future.set_exception(error)
        return own.result()


def ordered_map(
    work: Callable[[Item], Outcome], items: Iterable[Item], workers: int, ahead: int = 2
) -> Iterator[Outcome]:
    """Like `map`. It reads only `ahead` items a worker early, so an endless stream takes bounded memory."""
    pending: deque[Future[Outcome]] = deque()
    pool = ThreadPoolExecutor(workers, thread_name_prefix="whichroom")
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            while pending and (len(pending) > ahead * workers or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
