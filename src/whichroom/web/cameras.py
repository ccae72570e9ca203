"""A tracker for each camera."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from fastapi import HTTPException

from whichroom.recognizer import Recognizer
from whichroom.tracking.tracker import Tracker

MAX_CAMERAS = 64
IDLE_SECONDS = 300


@dataclass
class Camera:
    recognizer: Recognizer
    tracker: Tracker
    used: float = 0.0
    waiting: int = 0
    has_worked: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Cameras:
    def __init__(self) -> None:
        self._cameras: dict[str, Camera] = {}

    @asynccontextmanager
    async def turn_of(self, name: str, recognizer: Recognizer) -> AsyncIterator[Tracker]:
        """A new name, or another environment, starts afresh. If that frame fails, nothing has changed."""
        now = time.monotonic()
        self._cameras = {key: each for key, each in self._cameras.items() if now - each.used < IDLE_SECONDS}
        camera = previous = self._cameras.get(name)
        if not camera and len(self._cameras) >= MAX_CAMERAS:
            raise HTTPException(429, f"there are already {MAX_CAMERAS} cameras; delete one")
        if not camera or camera.recognizer is not recognizer:
            camera = self._cameras[name] = Camera(recognizer, Tracker(recognizer))
        camera.used = now
        camera.waiting += 1
        try:
            async with camera.turn:
                yield camera.tracker
                camera.has_worked = True
        finally:
            camera.waiting -= 1
            if not camera.has_worked and not camera.waiting and self._cameras.get(name) is camera:
                self.forget(name)
                if previous and previous.has_worked:
                    self._cameras[name] = previous

    def forget(self, name: str) -> None:
        self._cameras.pop(name, None)
