"""Maps of the simulated houses."""

from collections import Counter

from benchmarks.common import percent, table
from tools.data import DATA
from tools.houses import score_with_grid, score_without_grid
from whichroom import Tracker, build_map

# heading → the two counts whose ratio it is
WITH_GRID = {
    "rooms outlined": ("outlined", "rooms"),
    "outlined and named rightly": ("named", "rooms"),
    "doors: recall": ("right doors", "doors"),
    "doors: precision": ("right doors", "found doors"),
    "goals in the right room, and clear": ("good goals", "goals"),
}


def report():
    walled = {"high": Counter(), "low": Counter(), "high, then `--update` with low": Counter()}
    unwalled = {name: Counter() for name in walled}
    for house in sorted(DATA.glob("houses/test/*")):
        high, low = (
            list(Tracker(environment="home").watch(house / f"{walk}.mp4", poses=house / f"{walk}.tum"))
            for walk in ("high", "low")
        )
        for grid, score, totals in (
            (house / "map.yaml", score_with_grid, walled),
            (None, score_without_grid, unwalled),
        ):
            first = build_map(high, grid=grid)
            maps = first, build_map(low, grid=grid), build_map(low, update=first)
            for counts, room_map in zip(totals.values(), maps, strict=True):
                counts.update(score(room_map, house))
    rows = [
        [heading, *(share(counts[part], counts[whole]) for counts in walled.values())]
        for heading, (part, whole) in WITH_GRID.items()
    ]
    found = (share(counts["found"], counts["rooms"]) for counts in unwalled.values())
    rows.append(["with no grid: true rooms that hold just one room, of the right kind", *found])
    yield table(["simulated walks, `-e home`", *walled], rows)


def share(part, whole):
    return f"{percent(part / whole)} ({part} of {whole})"
