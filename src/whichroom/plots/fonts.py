"""Fonts that have the letters of the user's names."""

import logging
from collections.abc import Iterator
from functools import cache

from matplotlib import font_manager, ft2font

log = logging.getLogger(__name__)


def drawable(text: str) -> str:
    """A file name that is not UTF-8 holds stand-ins for its bytes, which no font has."""
    return "".join(char if char.isprintable() or char == "\n" else "\ufffd" for char in text)


@cache
def font_file(char: str) -> str:
    """Matplotlib's own font if it has the character, else the first of the system's that has."""
    for path in _font_files():
        if ord(char) in _characters(path):
            return path
    if not char.isspace():
        _warn_once()
    return next(_font_files())


def font_families(text: str) -> list[str]:
    """For Matplotlib, which takes each character from the first family that has it."""
    paths = dict.fromkeys(map(font_file, "a" + text))
    return [_family(path) for path in paths]


def _font_files() -> Iterator[str]:
    yield font_manager.findfont("DejaVu Sans")
    # Matplotlib's own list is cached, and misses what was installed since.
    yield from sorted(font_manager.findSystemFonts(), key=lambda path: ("regular" not in path.lower(), path))


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        font = ft2font.FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    # Colour emoji are bitmaps, which Matplotlib cannot draw.
    return frozenset(font.get_charmap() if font.scalable else ())


@cache
def _family(path: str) -> str:
    font_manager.fontManager.addfont(path)
    return ft2font.FT2Font(path).family_name


@cache
def _warn_once() -> None:
    log.warning("No installed font has some letters of the names; install one that has, such as Noto.")
