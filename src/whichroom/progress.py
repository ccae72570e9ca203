"""How long jobs report their progress without knowing about terminals."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    """Wraps an iterable, as `tqdm` does."""

    def __call__(self, items: Iterable[Item], /, *, total: int | None = None) -> Iterable[Item]: ...


def silent(items: Iterable[Item], /, *, total: int | None = None) -> Iterable[Item]:
    return items
