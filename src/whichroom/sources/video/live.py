"""Follow a live source without lagging, and through drop-outs."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import replace

from whichroom.errors import SourceError
from whichroom.sources.frames import Frame

# Seconds before reconnecting. It doubles with each failure.
FIRST_RETRY = 0.25
# So that a camera that comes back is soon heard again.
LONGEST_RETRY = 5.0
# Just over a source's own timeout, so that it can close its connection.
SHUTDOWN_SECONDS = 6.0
# How soon a request to stop is noticed.
POLL_SECONDS = 0.1

log = logging.getLogger(__name__)


def newest_frames(
    connect: Callable[[], Generator[Frame, None, None]], end: threading.Event | None = None
) -> Generator[Frame, None, None]:
    """Drops the frames that arrive while the caller is busy. Times are `time.monotonic()` at arrival.

    Only a source that has never given a frame raises; after that, it is reconnected until `end` is set.
    """
    slot: queue.Queue[Frame | Exception] = queue.Queue(maxsize=1)
    stop = threading.Event()

    def offer(item: Frame | Exception) -> None:
        with suppress(queue.Empty):
            slot.get_nowait()
        slot.put(item)

    def receive() -> None:
        count, delay = 0, FIRST_RETRY
        while not stop.is_set():
            problem = "the source ended"
            try:
                with closing(connect()) as frames:
                    for frame in frames:
                        if stop.is_set():
                            return
                        offer(replace(frame, time=time.monotonic(), index=count))
                        count, delay = count + 1, FIRST_RETRY
            except Exception as error:
                if not count or not isinstance(error, SourceError):
                    offer(error)
                    return
                problem = str(error)
            log.warning("%s; reconnecting in %.2g s", problem, delay)
            stop.wait(delay)
            delay = min(2 * delay, LONGEST_RETRY)

    thread = threading.Thread(target=receive, daemon=True)
    thread.start()
    try:
        while not (end and end.is_set()):
            try:
                item = slot.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        stop.set()
        thread.join(SHUTDOWN_SECONDS)
