"""The words that the scene parser knows."""

from dataclasses import dataclass
from functools import cache

from whichroom.taxonomy.catalogue import read_table


@dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]
    surfaces: tuple[str, ...]
    wording: dict[str, list[str]]
    kind_of: dict[str, str]


@cache
def vocabulary() -> Vocabulary:
    table = read_table("objects")
    return Vocabulary(
        (*table["ade20k"], *table["extra"]), tuple(table["surfaces"]), table["wording"], table["kind_of"]
    )
