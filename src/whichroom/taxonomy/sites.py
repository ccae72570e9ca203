"""Which environment a GPS fix lies in (Chen et al., section III)."""

import io
import json
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape

from whichroom.arrays import Integers
from whichroom.errors import UsageError
from whichroom.taxonomy.catalogue import Environment, environments
from whichroom.taxonomy.choices import choose_environment
from whichroom.taxonomy.packing import pack_environment, unpack_environment
from whichroom.taxonomy.position import Fix
from whichroom.textfiles import read_text

METRES_PER_DEGREE = 111_320.0
# In metres, for a site that is a point: about a large building.
DEFAULT_RADIUS = 50.0
# A site counts if it is within this many standard deviations of the fix.
REACH_IN_ERRORS = 2.0
# A shop or office of fewer square metres than this is lost in a fix's error.
SMALLEST_TENANT = 400.0
MAX_CHARACTERS = 100_000_000


@dataclass(frozen=True)
class Site:
    environment: Environment
    outline: Any


class Sites:
    def __init__(self, sites: list[Site]) -> None:
        self._sites = sites
        self.environments = list(dict.fromkeys(site.environment for site in sites))
        self._tree = shapely.STRtree([site.outline for site in self._sites])

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Sites":
        """From a GeoJSON file."""
        return cls(_read_sites(Path(path)))

    def pack(self) -> tuple[list[Any], Integers, bytes]:
        """The environments; for each site, its environment's number and its outline's size; the outlines."""
        numbers = {environment: number for number, environment in enumerate(self.environments)}
        outlines = [site.outline.wkb for site in self._sites]
        table = [
            (numbers[site.environment], len(wkb)) for site, wkb in zip(self._sites, outlines, strict=True)
        ]
        return list(map(pack_environment, self.environments)), np.array(table, np.int64), b"".join(outlines)

    @classmethod
    def unpack(cls, packed: list[Any], table: Integers, outlines: bytes) -> "Sites":
        named = list(map(unpack_environment, packed))
        stream = io.BytesIO(outlines)
        return cls(
            [Site(named[number], shapely.from_wkb(stream.read(size))) for number, size in table.tolist()]
        )

    @classmethod
    def from_text(cls, pairs: list[Any]) -> "Sites":
        """As bundles of version 1 hold them: each a packed environment and its outline's WKT."""
        return cls(
            [Site(unpack_environment(environment), shapely.from_wkt(wkt)) for environment, wkt in pairs]
        )

    def environments_at(self, fix: Fix) -> dict[Environment, float]:
        """The environments within the fix's error, each with a weight that is 1 inside its site."""
        here = np.array([fix.longitude, fix.latitude])
        metres = _metres_per_degree(fix.latitude)
        error = max(fix.error, 0.01)
        reach = REACH_IN_ERRORS * error / metres
        nearby = [self._sites[index] for index in self._tree.query(shapely.box(*here - reach, *here + reach))]
        weights: dict[Environment, float] = {}
        innermost = None
        for site in sorted(nearby, key=lambda site: site.outline.area):
            local = shapely.transform(site.outline, lambda points: (points - here) * metres)
            errors_away = local.distance(shapely.Point(0, 0)) / error
            if errors_away == 0:
                # A hotel inside an airport is a hotel.
                if innermost is not None and site.outline.area > 1.01 * innermost.outline.area:
                    continue
                innermost = site
            if errors_away <= REACH_IN_ERRORS:
                weight = math.exp(-(errors_away**2) / 2)
                weights[site.environment] = max(weight, weights.get(site.environment, 0))
        return weights


def _metres_per_degree(latitude: float) -> Any:
    return METRES_PER_DEGREE * np.array([max(math.cos(math.radians(latitude)), 1e-6), 1])


def _read_sites(path: Path) -> list[Site]:
    try:
        document = json.loads(read_text(path, MAX_CHARACTERS))
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}") from error
    features = document.get("features", [document]) if isinstance(document, dict) else None
    if not isinstance(features, list):
        raise UsageError(f"{path} is not a GeoJSON FeatureCollection or Feature")
    named = cache(partial(choose_environment, beside=path.parent))
    sites: list[Site] = []
    tenants: list[Site] = []
    for number, feature in enumerate(features, 1):
        try:
            properties = feature.get("properties") or {}
            tags = properties["tags"] if isinstance(properties.get("tags"), dict) else {}
            tags = {
                key.strip().lower(): str(value).strip()
                for key, value in {**tags, **properties}.items()
                if value is not None
            }
            environment = named(tags["environment"]) if tags.get("environment") else _from_osm(tags)
            if environment:
                site = Site(environment, _outline(feature.get("geometry"), tags))
                (tenants if _is_tenant(site, tags, feature["geometry"]) else sites).append(site)
        except (AttributeError, LookupError, TypeError, ValueError, shapely.errors.ShapelyError) as error:
            raise UsageError(f"{path}, feature {number}: {error}") from error
    if not sites and not tenants:
        raise UsageError(f"{path} has no feature with an `environment` property or a known OpenStreetMap tag")
    return [*sites, *_outside(tenants, sites)]


def _is_tenant(site: Site, tags: dict[str, str], geometry: Any) -> bool:
    """Whether OpenStreetMap marks a shop or office that may be a mere corner of something else."""
    trades = [tags.get(key, "no").lower() for key in ("shop", "office")]
    if tags.get("environment") or trades == ["no", "no"] or "mall" in trades:
        return False
    if site.environment.id not in ("mall", "office"):
        return False
    square_metres = site.outline.area * _metres_per_degree(site.outline.bounds[1]).prod()
    return bool(geometry["type"] == "Point" or square_metres < SMALLEST_TENANT)


def _outside(tenants: list[Site], hosts: list[Site]) -> Iterator[Site]:
    """A kiosk in a hospital is part of the hospital, and one next door does not reach into it."""
    outlines = shapely.STRtree([host.outline for host in hosts])
    for tenant in tenants:
        overlapping = outlines.geometries[outlines.query(tenant.outline, "intersects")]
        if not len(overlapping):
            yield tenant
        elif not shapely.contains(overlapping, tenant.outline.centroid).any():
            rest = tenant.outline.difference(shapely.union_all(overlapping))
            if not rest.is_empty:
                yield Site(tenant.environment, rest)


def _from_osm(tags: dict[str, str]) -> Environment | None:
    marks = _osm_marks()
    # What a place is used for outranks what it was built as.
    for key in sorted(tags, key=lambda key: (key in ("building", "landuse"), f"{key}=*" in marks, key)):
        value = tags[key].lower()
        if value not in ("", "no") and (environment := marks.get(f"{key}={value}") or marks.get(f"{key}=*")):
            return environment
    return None


@cache
def _osm_marks() -> dict[str, Environment]:
    return {tag: environment for environment in environments().values() for tag in environment.osm}


def _outline(geometry: Any, tags: dict[str, str]) -> Any:
    if not geometry:
        raise ValueError("it has no geometry")
    outline = shape(geometry)
    west, south, east, north = outline.bounds
    if not (max(abs(west), abs(east)) <= 180 and max(abs(south), abs(north)) <= 90):
        raise ValueError("coordinates must be [longitude, latitude] in degrees")
    if outline.geom_type == "LineString" and outline.is_ring:
        outline = shapely.Polygon(outline)
    if outline.geom_type.endswith("Polygon"):
        return shapely.make_valid(outline)
    radius = tags.get("radius") or tags.get("radius_m") or str(DEFAULT_RADIUS)
    if not (number := re.fullmatch(r"(\d+\.?\d*) ?m?", radius)) or not float(number[1]):
        raise ValueError(f"radius must be a positive number of metres, not {radius!r}")
    metres = _metres_per_degree(south)
    disc = shapely.transform(outline, lambda points: points * metres).buffer(float(number[1]))
    return shapely.transform(disc, lambda points: points / metres)
