"""Ctrl-C, a service manager's SIGTERM and a closed terminal's SIGHUP."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from whichroom.cli.output import discard

ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def unwinding_on_signals() -> AbstractContextManager[None]:
    """End as Ctrl-C does, through every `finally`, so that no partial file stays."""
    return _handling(ENDINGS, lambda number: sys.exit(128 + number))


def stopping_on_signals(stop: threading.Event) -> AbstractContextManager[None]:
    """Only set `stop`. No exception can then land in the middle of writing a file."""

    def ask(number: int) -> None:
        if stop.is_set():
            # Asked twice: a reader that has stopped reading may be what holds us up.
            discard(sys.stdout)
        stop.set()

    return _handling([signal.SIGINT, *ENDINGS], ask)


@contextmanager
def _handling(signals: list[int], react: Callable[[int], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        signals = []
    # nohup's choice stands.
    wanted = [each for each in signals if each == signal.SIGINT or signal.getsignal(each) != signal.SIG_IGN]
    previous = {each: signal.signal(each, lambda number, _: react(number)) for each in wanted}
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
