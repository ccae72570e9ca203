"""Check the values of a map file. Each raises `ValueError` or `TypeError` for a bad one."""

from typing import Any


def number(value: Any) -> float:
    if not abs(value) < 1e12:
        raise ValueError("a number is out of range")
    return float(value)


def share(value: Any) -> float:
    if not 0 <= value <= 1:
        raise ValueError("a score is not between 0 and 1")
    return float(value)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{str(value)[:40]} is not text")
    return value


def pair(values: Any) -> tuple[float, float]:
    x, y = map(number, values)
    return x, y


def triple(values: Any) -> tuple[float, float, float]:
    x, y, z = map(number, values)
    return x, y, z


def polygon(geometry: Any) -> dict[str, Any]:
    rings = [[list(pair(point)) for point in ring] for ring in geometry["coordinates"]]
    if geometry["type"] != "Polygon" or min(map(len, rings)) < 4:
        raise ValueError("an outline is not a polygon")
    return {"type": "Polygon", "coordinates": rings}
