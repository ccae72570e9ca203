"""The routes. A client names no path and no URL: it sends pictures, and picks a built-in environment."""

import asyncio
import time as clock
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from whichroom.errors import PictureError, TooLargeError, UsageError
from whichroom.geometry import Position
from whichroom.recognition.request import Request as Wanted
from whichroom.recognizer import Recognizer, engine_of
from whichroom.sources.frames import Frame
from whichroom.sources.photos.decoding import read_photo
from whichroom.taxonomy.catalogue import environments
from whichroom.taxonomy.choices import built_in_environment
from whichroom.tracking.tracker import Tracker
from whichroom.web import schemas
from whichroom.web.cameras import Cameras
from whichroom.web.guards import MAX_PIXELS, Admission, check_caller, read_upload

# How many pictures may wait. A longer queue only makes every answer late.
QUEUE_PER_WORKER = 4
# Enough for a page that sends a folder at once.
SHORTEST_QUEUE = 32
# Each holds an upload in memory.
LONGEST_QUEUE = 128
POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"
_BINARY = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _BINARY}}
TAKES_A_PICTURE: dict[str, Any] = {
    "response_model_exclude_unset": True,
    "responses": {status: {"model": schemas.Problem} for status in (400, 401, 403, 413, 422, 429, 503)},
    "openapi_extra": {
        "requestBody": {
            "required": True,
            "content": {"image/*": {"schema": _BINARY}, "multipart/form-data": {"schema": _FORM}},
        }
    },
}
CameraName = Annotated[str, Path(max_length=64)]
Number = Annotated[float | None, Query(ge=-1e12, le=1e12)]


class Page(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Content-Security-Policy"] = POLICY
        return response


def create_app(default: Recognizer, token: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(title="whichroom", version=version("whichroom"), docs_url=None, redoc_url=None)
    engine = engine_of(default)
    pool = ThreadPoolExecutor(engine.workers)
    admission = Admission(min(max(QUEUE_PER_WORKER * engine.workers, SHORTEST_QUEUE), LONGEST_QUEUE))
    cameras = Cameras()
    within = cache(default.within)
    engine.warm_up()

    async def allowed(request: Request) -> None:
        check_caller(request, token)

    def chosen(environment: str | None) -> Recognizer:
        return within(built_in_environment(environment)) if environment else default

    async def in_pool(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        return await asyncio.get_running_loop().run_in_executor(pool, work)

    api = APIRouter(
        dependencies=[Depends(allowed), *([Depends(HTTPBearer(auto_error=False))] if token else [])]
    )

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        return {"status": "ok", "queued": admission.waiting}

    @api.get("/environments")
    async def list_environments() -> dict[str, list[str]]:
        """The scenes of each built-in environment."""
        return {name: [scene.id for scene in each.scenes] for name, each in environments().items()}

    @api.post("/classify", response_model=schemas.Result, **TAKES_A_PICTURE)
    async def classify(
        request: Request,
        environment: str | None = None,
        top: int = 5,
        objects: bool = False,
        fov: float | None = None,
    ) -> dict[str, Any]:
        """Name the room in one picture."""
        recognizer = chosen(environment)
        wanted = Wanted(top, objects, fov)
        with admission.admitted():
            data = await read_upload(request)
            return await in_pool(
                lambda: (
                    engine_of(recognizer)
                    .recognise(read_photo(data, max_pixels=MAX_PIXELS), wanted, threads=1)
                    .to_dict()
                )
            )

    @api.post("/cameras/{name}/frames", response_model=schemas.Track, **TAKES_A_PICTURE)
    async def track(
        request: Request,
        name: CameraName,
        environment: str | None = None,
        time: Number = None,
        x: Number = None,
        y: Number = None,
        top: int = 5,
        objects: bool = False,
        fov: float | None = None,
    ) -> dict[str, Any]:
        """Give a camera's tracker its next frame. `time` is in seconds (default: now); `x`, `y` in metres."""
        wanted = Wanted(top, objects, fov)
        when = clock.monotonic() if time is None else time
        if (x is None) != (y is None):
            raise UsageError("a position needs both x and y")
        position = None if x is None or y is None else Position(x, y)
        recognizer = chosen(environment)
        with admission.admitted():
            data = await read_upload(request)
            frame = Frame(when, lambda: read_photo(data, max_pixels=MAX_PIXELS).image, position)
            async with cameras.turn_of(name, recognizer) as tracker:
                return await in_pool(lambda: _tracked(tracker, frame, wanted))

    @api.delete("/cameras/{name}", status_code=204)
    async def forget(name: CameraName) -> None:
        cameras.forget(name)

    app.include_router(api)
    app.mount("/", Page(directory=str(files("whichroom.web") / "static"), html=True))
    for kind in (HTTPException, RequestValidationError, PictureError, UsageError):
        app.add_exception_handler(kind, _refusal)
    return app


def _tracked(tracker: Tracker, frame: Frame, wanted: Wanted) -> dict[str, Any]:
    track = tracker.step(frame)
    seen = tracker.last_result(objects=wanted.objects, field_of_view=wanted.field_of_view)
    top = [{"scene": scene, "probability": round(share, 4)} for scene, share in tracker.ranking(wanted.top)]
    return {**(seen.to_dict() if seen else {"environment": None}), **track.to_dict(), "top": top}


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        return JSONResponse(
            {"error": "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())}, 422
        )
    return JSONResponse({"error": str(error)}, 413 if isinstance(error, TooLargeError) else 400)
