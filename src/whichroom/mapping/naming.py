"""Name a room from the views that look at it, and from its shape."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, Integers, softmax
from whichroom.mapping.floor import Sighting
from whichroom.mapping.room import SeenObject
from whichroom.taxonomy.catalogue import UNKNOWN, read_table, usual_objects
from whichroom.taxonomy.vocabulary import vocabulary

CORRIDOR = "corridor"
# Each view's probabilities are flattened by this root before they are averaged, and the average is sharpened
# again. So no single view outvotes the rest, and none has a veto.
TEMPER = 2.0
# No scene's average is below this.
LEAST_SHARE = 1e-3
# A room needs this much weight of views to be named: about one fairly clear view.
LEAST_WEIGHT = 0.3
# And this mean weight, or many views of nothing would add up to something.
LEAST_CLARITY = 0.04
# And this probability for its likeliest kind.
LEAST_CONFIDENCE = 0.3
# The log odds that a scene loses for each factor of e by which a room is outside its usual size.
SIZE_WEIGHT = 2.0
# A room's area over its width squared: up to the first it is compact, and from the second long and thin.
ELONGATIONS = (2.0, 4.0)
# The log odds for a corridor: of a compact room, and of a long thin one with 1, 2, 3, and 4 or more doors.
COMPACT_ODDS = -1.0
THIN_ODDS = (1.0, 3.0, 5.0, 7.0)
# An object is listed from the views that show at least this share of one room.
OWN_SHARE = 0.8
# Its score is its mean over the best of them: this share, for an object that such a room usually holds,
USUAL_OBJECT_VIEWS = 0.1
# and this share for any other, which is more often a look-alike, or was seen through a door.
ODD_OBJECT_VIEWS = 0.3
# And over at least this many, as one alone is often wrong.
FEWEST_OBJECT_VIEWS = 2
LEAST_OBJECT_SCORE = 0.6


class Credit(NamedTuple):
    """The views that look at one room."""

    views: Integers
    shares: Floats
    """How much of each is of this room."""
    weights: Floats
    """What each is worth for that, and for how far it sees, however clear its picture."""

    def only(self, chosen: Flags) -> "Credit":
        return Credit(self.views[chosen], self.shares[chosen], self.weights[chosen])


class Name(NamedTuple):
    scene: str = UNKNOWN
    kind: str = UNKNOWN
    confidence: float = 0.0


class Namer:
    def __init__(self, sightings: Sequence[Sighting], kinds: Mapping[str, str]) -> None:
        """`kinds` has every scene that a sighting names."""
        self._sightings = sightings
        self.scenes = list(kinds)
        self._kinds, self._kind_numbers = np.unique(list(kinds.values()), return_inverse=True)
        self.is_corridor = np.array([kind == CORRIDOR for kind in kinds.values()], bool)
        sizes = [_sizes().get(scene) or _sizes().get(kind, (0, math.inf)) for scene, kind in kinds.items()]
        self._sizes = np.array(sizes, float).reshape(-1, 2)
        self.clarities = np.array([each.weight for each in sightings])
        self.votes = np.zeros((len(sightings), len(kinds)), np.float32)
        """Each view's flattened probabilities, times its clarity."""
        columns = {scene: column for column, scene in enumerate(kinds)}
        for row, each in enumerate(sightings):
            listed = list(each.scenes.values())
            # The scenes that a sighting leaves out share what is left.
            probabilities = np.full(len(kinds), max(1 - sum(listed), 0) / max(len(kinds) - len(listed), 1))
            probabilities[[columns[scene] for scene in each.scenes]] = listed
            flattened = probabilities ** (1 / TEMPER)
            self.votes[row] = each.weight * flattened / max(flattened.sum(), 1e-9)

    def name(self, credit: Credit, log_prior: Floats | float = 0.0) -> Name:
        weight = self.weight_of(credit)
        if weight < max(LEAST_WEIGHT, LEAST_CLARITY * credit.weights.sum()):
            return Name()
        average = credit.weights @ self.votes[credit.views] / weight
        probabilities = softmax(TEMPER * np.log(average + LEAST_SHARE) + log_prior)
        # "Anna's room" and `bedroom` must not split one vote.
        by_kind = np.bincount(self._kind_numbers, probabilities)
        kind = by_kind.argmax()
        if by_kind[kind] < LEAST_CONFIDENCE:
            return Name()
        best = (probabilities * (self._kind_numbers == kind)).argmax()
        return Name(self.scenes[best], str(self._kinds[kind]), round(float(probabilities[best]), 4))

    def weight_of(self, credit: Credit) -> float:
        return float(credit.weights @ self.clarities[credit.views])

    def shape_prior(self, area: float, width: float, doors: int) -> Floats:
        """Log odds for each scene. `width` is that of the widest circle that fits in the room."""
        usual = np.clip(area, self._sizes[:, 0], self._sizes[:, 1])
        misfit = np.abs(np.log(area / usual))
        thin_odds = THIN_ODDS[min(max(doors, 1), len(THIN_ODDS)) - 1]
        corridor_odds = np.interp(area / width**2, ELONGATIONS, (COMPACT_ODDS, thin_odds))
        log_odds: Floats = corridor_odds * self.is_corridor - SIZE_WEIGHT * misfit
        return log_odds

    def objects(self, credit: Credit, name: Name) -> tuple[SeenObject, ...]:
        """Best first."""
        own_views = credit.views[credit.shares >= OWN_SHARE]
        scores: dict[str, list[float]] = defaultdict(list)
        for view in own_views:
            for word, score in self._sightings[view].objects.items():
                scores[word].append(score)
        usual = usual_objects(name.scene, name.kind)
        seen = []
        for word, own_scores in scores.items():
            # The user's own words are in no scene's list.
            is_usual = word in usual or word not in vocabulary().words
            share = USUAL_OBJECT_VIEWS if is_usual else ODD_OBJECT_VIEWS
            counted = min(max(round(share * len(own_views)), FEWEST_OBJECT_VIEWS), len(own_views))
            score = sum(sorted(own_scores)[-counted:]) / counted
            if score >= LEAST_OBJECT_SCORE:
                seen.append(SeenObject(word, round(score, 2)))
        return tuple(sorted(seen, key=lambda each: (-each.score, each.name)))


def credits_by_room(rooms: Integers, weights: Floats, count: int) -> list[Credit]:
    """From each view's rays: the room that each one reaches, from 0, or -1; and what that ray is worth."""
    rays = rooms.shape[1]
    views = np.repeat(np.arange(len(rooms)), rays)
    pairs, pair_of_ray = np.unique(np.stack([rooms.ravel(), views], axis=1), axis=0, return_inverse=True)
    pair_of_ray = pair_of_ray.ravel()
    shares = np.bincount(pair_of_ray, minlength=len(pairs)) / rays
    worth = np.bincount(pair_of_ray, weights.ravel(), minlength=len(pairs)) / rays
    starts = np.searchsorted(pairs[:, 0], np.arange(count + 1))
    spans = map(slice, starts, starts[1:])
    return [Credit(pairs[span, 1], shares[span], worth[span]) for span in spans]


@cache
def _sizes() -> dict[str, tuple[float, float]]:
    return {scene: tuple(size["area"]) for size in read_table("sizes")["size"] for scene in size["scenes"]}
