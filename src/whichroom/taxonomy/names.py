"""Match names as people write them."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

Named = TypeVar("Named")


def name_key(name: str) -> str:
    """The same for "Living Room", "living_room" and "livingroom"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold())) or name.strip()


class NameIndex(Generic[Named]):
    def __init__(self, items: Mapping[str, Named], aliases: Iterable[tuple[str, str]]) -> None:
        self._items = items
        self._ids = {name_key(alias): id_ for alias, id_ in [*aliases, *((id_, id_) for id_ in items)]}

    def find(self, name: str) -> Named | None:
        key = name_key(name)
        for spelling in (key, key.removesuffix("s"), key.removesuffix("ies") + "y"):
            if spelling in self._ids:
                return self._items[self._ids[spelling]]
        return None

    def nearest(self, name: str, similarity: float = 0.0) -> list[str]:
        keys = difflib.get_close_matches(name_key(name), self._ids, n=6, cutoff=similarity)
        return list(dict.fromkeys(self._ids[key] for key in keys))[:3]
