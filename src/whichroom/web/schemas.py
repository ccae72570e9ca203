"""The replies, for the OpenAPI description. They are the command line's JSON."""

from typing import Annotated

from pydantic import BaseModel, Field

Box = Annotated[list[float], Field(description="x0, y0, x1, y1 as fractions of the upright picture")]


class Guess(BaseModel):
    scene: str
    probability: float


class Object(BaseModel):
    name: str
    score: float
    box: Box


class Door(BaseModel):
    score: float
    box: Box
    bearing: float = Field(description="Degrees from the camera's axis, positive to the left")


class Answer(BaseModel):
    scene: str = Field(description="`unknown` if the picture shows none of the candidates")
    confidence: float
    environment: str | None
    top: list[Guess]
    objects: list[Object] | None = None
    doors: list[Door] | None = None


class Result(Answer):
    alternative: str | None = Field(description="The second guess, where the first is weak")


class Track(Answer):
    frame: int
    time: float


class Problem(BaseModel):
    error: str
