"""What a result should hold."""

from dataclasses import dataclass

from whichroom.errors import UsageError


@dataclass(frozen=True)
class Request:
    """`Recognizer.classify` describes each."""

    top: int = 5
    objects: bool = False
    field_of_view: float | None = None

    def __post_init__(self) -> None:
        if self.top < 1:
            raise UsageError(f"top must be at least 1, not {self.top}")
        if self.field_of_view is not None and not 0 < self.field_of_view <= 360:
            raise UsageError(f"the field of view must be between 0 and 360 degrees, not {self.field_of_view}")
