"""What every plot shares."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from whichroom.plots.fonts import drawable, font_families
from whichroom.storage import File, replacing


@contextmanager
def saved_figure(path: File, width: float, height: float) -> Iterator[Figure]:
    """Pass tick labels through `drawable`: Matplotlib writes those afresh as it draws."""
    # A scene called "$5 store" is text, not mathematics.
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}), warnings.catch_warnings():
        # `fonts` has said so once, in plain words.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), dpi=130, layout="constrained")
        yield figure
        for text in figure.findobj(Text):
            if not text.get_text().isascii():
                text.set_text(drawable(text.get_text()))
                text.set_fontfamily(font_families(text.get_text()))
        with replacing(path) as partial:
            figure.savefig(partial)
