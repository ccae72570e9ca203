"""A GPS fix."""

from dataclasses import dataclass
from typing import TypeAlias

from whichroom.errors import UsageError

# What a consumer receiver manages in or beside a building.
TYPICAL_ERROR = 20.0


@dataclass(frozen=True)
class Fix:
    latitude: float
    longitude: float
    error: float = TYPICAL_ERROR
    """One standard deviation, in metres."""

    def __post_init__(self) -> None:
        if not (abs(self.latitude) <= 90 and abs(self.longitude) <= 180):
            raise UsageError(
                f"{self.latitude}, {self.longitude} is not a latitude (±90) and a longitude (±180)"
            )
        if not 0 <= self.error < float("inf"):
            raise UsageError(f"a fix's error must be a distance in metres, not {self.error}")


FixChoice: TypeAlias = Fix | str | tuple[float, ...]


def choose_fix(choice: FixChoice) -> Fix:
    if isinstance(choice, Fix):
        return choice
    try:
        numbers = [float(part) for part in (choice.split(",") if isinstance(choice, str) else choice)]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in (2, 3):
        raise UsageError(f"{choice!r} is not LAT,LON or LAT,LON,ERROR in decimal degrees and metres")
    return Fix(*numbers)


def receiver_fix(latitude: float, longitude: float, error: float | None) -> Fix | None:
    """A device's reading, or None where it had no fix: devices then report 0, 0 or NaN."""
    if latitude == longitude == 0:
        return None
    try:
        return Fix(latitude, longitude, error if error and error > 0 else TYPICAL_ERROR)
    except UsageError:
        return None
