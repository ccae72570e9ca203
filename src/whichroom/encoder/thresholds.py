"""The numbers that mean something only on one encoder's scale.

Those of the base encoder are chosen, not fitted, and `tools/fit/thresholds.py` carries them over to another.
A view's cosine is taken after the mean picture is subtracted, and a picture's before.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    same_view: float
    """Two views with this cosine show the same thing, so the tracker learns nothing from the second."""
    new_view: float
    """At this cosine to every recent view, or less, a view is wholly new to the tracker."""
    same_room: float
    """Two views of one room usually pass this cosine. Two rooms of one kind usually do not."""
    other_room: float
    """Below this cosine to all its earlier views, a camera is somewhere else."""
    same_moment: float
    """Pictures with this cosine are too alike for one to be held out while the other is learnt."""
    same_picture: float
    """Pictures with this cosine may be copies of each other."""
    clear_logit: float
    """The best scene's logit at which a view is half clear."""
    same_meaning: float
    """Two wordings with this cosine may mean the same, as translations do."""
    too_close_to_tell: float
    """A wording this close to a candidate's is no reason for `unknown`: "a factory" beside "warehouse"."""
