"""A tracker for each camera."""

import asyncio
import time
from dataclasses import dataclass, field

from fastapi import HTTPException

from whichroom.recognizer import Recognizer
from whichroom.tracker import Tracker

MAX_CAMERAS = 64
IDLE_SECONDS = 300


@dataclass
class Camera:
    recognizer: Recognizer
    tracker: Tracker
    used: float = 0.0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Cameras:
    def __init__(self) -> None:
        self._cameras: dict[str, Camera] = {}

    def get(self, name: str, recognizer: Recognizer) -> Camera:
        """A new name, or another environment, starts afresh."""
        now = time.monotonic()
        self._cameras = {key: each for key, each in self._cameras.items() if now - each.used < IDLE_SECONDS}
        camera = self._cameras.get(name)
        if not camera and len(self._cameras) >= MAX_CAMERAS:
            raise HTTPException(429, f"there are already {MAX_CAMERAS} cameras; delete one")
        if not camera or camera.recognizer is not recognizer:
            camera = self._cameras[name] = Camera(recognizer, Tracker(recognizer))
        camera.used = now
        return camera

    def forget(self, name: str) -> None:
        self._cameras.pop(name, None)
