"""What every plot shares."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from whichroom.errors import UsageError
from whichroom.storage import check_writable, replacing

SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")


def check_figure_path(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UsageError(f"cannot draw to {path}: the name must end in one of {', '.join(SUFFIXES)}")
    check_writable(path)


@contextmanager
def saved_figure(path: str | os.PathLike[str], width: float, height: float) -> Iterator[Figure]:
    check_figure_path(path)
    # A scene called "$5 store" is text, not mathematics.
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=(width, height), dpi=130, layout="constrained")
        yield figure
        with replacing(path) as partial:
            figure.savefig(partial)
