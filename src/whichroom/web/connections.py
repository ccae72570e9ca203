"""Keep connections that send no request from crowding out those that do. uvicorn waits on them for ever."""

import asyncio
from typing import Any, ClassVar

from uvicorn.protocols.http.h11_impl import H11Protocol

HEADER_SECONDS = 10.0
# Well within the 1,024 open files that a process is usually allowed.
MAX_CONNECTIONS = 500


class ImpatientProtocol(H11Protocol):
    # The connections between requests, longest waiting first, each with the timer that will check on it.
    _waiting: ClassVar[dict["ImpatientProtocol", asyncio.TimerHandle]] = {}

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_request()
        if len(self.connections) > MAX_CONNECTIONS:
            next(each for each in self._waiting if each._is_idle())._hang_up_if_idle()

    def on_response_complete(self) -> None:
        self._await_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _await_request(self) -> None:
        self._stop_waiting()
        self._waiting[self] = self.loop.call_later(HEADER_SECONDS, self._hang_up_if_idle)

    def _stop_waiting(self) -> None:
        if timer := self._waiting.pop(self, None):
            timer.cancel()

    def _hang_up_if_idle(self) -> None:
        self._stop_waiting()
        if self._is_idle():
            self.connections.discard(self)
            self.transport.abort()
