"""What a scene in the user's own words means, among the things that whichroom knows: its twin.

"Küche" means the built-in kitchen, and "warehouse" a place in elsewhere.toml. A picture that fits the twin
speaks for the user's scene, and not against it.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Floats, unit
from whichroom.recognition.scenes.space import SceneSpace
from whichroom.taxonomy import catalogue
from whichroom.taxonomy.catalogue import Scene


class Twins(NamedTuple):
    columns: list[int]
    """The candidates that have a twin."""
    rows: list[int]
    """Each one's twin, counting through the built-in scenes and then elsewhere.toml."""
    families: set[str]
    """Of the twins that are built-in scenes."""
    meant_elsewhere: list[int]
    """The entries of elsewhere.toml that some candidate means, or nearly."""


def find_twins(scenes: Sequence[Scene], weights: Floats, space: SceneSpace) -> Twins:
    """`weights` are the scenes' discriminants."""
    own = [column for column, scene in enumerate(scenes) if scene.id not in catalogue.scenes()]
    twins = Twins([], [], set(), [])
    if not own:
        return twins
    built_in = list(catalogue.scenes().values())
    thresholds = space.encoder.thresholds
    known = unit(space.discriminant(np.concatenate([space.name_directions, space.elsewhere_directions])))
    for column, cosines in zip(own, unit(weights[own]) @ known.T, strict=True):
        outside = cosines[len(built_in) :]
        row = int(cosines.argmax())
        if scenes[column].kind_of:
            # Its kind is known. A taught room's blank walls must not make every blank wall that room.
            outside = outside[: catalogue.outside_places()]
        elif cosines[row] >= thresholds.same_meaning:
            twins.columns.append(column)
            twins.rows.append(row)
            if row < len(built_in):
                twins.families.add(built_in[row].family)
                continue
            twins.meant_elsewhere.append(row - len(built_in))
        twins.meant_elsewhere.extend(np.flatnonzero(outside >= thresholds.too_close_to_tell).tolist())
    return twins


def with_twins_wording(scenes: Sequence[Scene], directions: Floats, known: Floats, twins: Twins) -> Floats:
    """A bare name borrows half of its direction from its twin, which has descriptions.

    `known` has the direction of each possible twin. Scenes that mean the same keep their own, to stay apart.
    """
    claims = Counter(twins.rows)
    listed = {scene.id for scene in scenes}
    claims.update(row for row, id_ in enumerate(catalogue.scenes()) if id_ in listed)
    blended = directions.copy()
    for column, row in zip(twins.columns, twins.rows, strict=True):
        if claims[row] == 1 and not scenes[column].descriptions:
            blended[column] = unit(directions[column]) + unit(known[row])
    return blended
