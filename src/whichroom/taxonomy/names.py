"""Match names as people write them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

Named = TypeVar("Named")


# What people put between words, or leave out.
SEPARATORS = re.compile(r"""[\s_\-‐–—/\\.,:;'‘’`"“”()\[\]]+""")
MINUS = re.compile(r"(?:^|[\s_(\[-])[-–]$")


def name_key(name: str) -> str:
    """The same for "Living Room", "living_room" and "livingroom", but not for "Room 1.12" and "Room 11.2"."""
    text = unicodedata.normalize("NFKC", name).casefold()

    def kept(gap: re.Match[str]) -> str:
        before = text[gap.start() - 1 : gap.start()]
        after = text[gap.end() : gap.end() + 1]
        if not after.isdigit():
            return ""
        if before.isdigit():
            return re.sub(r"[\s_]", "", gap[0]) or " "
        # The hyphen of "lobby-1" only separates. That of "lobby -1" is a sign.
        return "-" if MINUS.search(text[max(gap.end() - 2, 0) : gap.end()]) else ""

    return SEPARATORS.sub(kept, text) or name.strip()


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
