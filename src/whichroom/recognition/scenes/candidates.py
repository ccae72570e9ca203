"""The scenes that a picture is ranked among (Chen et al.'s taxonomy step)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from whichroom.arrays import Floats
from whichroom.taxonomy.catalogue import Environment, Scene, environments

# Most photos of interiors show homes. This also keeps a plain bedroom from being a dorm room.
HOME_ODDS = 12.0


@dataclass(frozen=True, eq=False)
class Candidates:
    scenes: tuple[Scene, ...]
    environments: tuple[Environment, ...]
    joint_prior: Floats
    """(environments, scenes): the odds of each pair before the picture is seen."""
    is_anywhere: bool = False
    """Whether nothing is known of the place, so that the prior is only a guess."""

    @classmethod
    def among(cls, odds: Mapping[Environment, float]) -> "Candidates":
        """The scenes of every environment that the camera may be in."""
        scenes = tuple({scene.id: scene for environment in odds for scene in environment.scenes}.values())
        members = [{scene.id for scene in environment.scenes} for environment in odds]
        prior = np.array([[scene.id in ids for scene in scenes] for ids in members], dtype=float)
        prior *= np.array(list(odds.values()))[:, None] / prior.sum(axis=1, keepdims=True)
        return cls(scenes, tuple(odds), prior)

    @classmethod
    def anywhere(cls) -> "Candidates":
        odds = {each: HOME_ODDS if each.id == "home" else 1.0 for each in environments().values()}
        return replace(cls.among(odds), is_anywhere=True)

    @classmethod
    def listed(cls, scenes: tuple[Scene, ...], environment: Environment | None = None) -> "Candidates":
        return cls(scenes, (environment,) if environment else (), np.ones((1, len(scenes))))

    def including(self, taught: tuple[Scene, ...]) -> "Candidates":
        """With a model's scenes, each as likely in every environment as that environment's own."""
        ids = set(self.ids)
        added = tuple(scene for scene in taught if scene.id not in ids)
        columns = self.joint_prior.max(axis=1, keepdims=True).repeat(len(added), axis=1)
        by_id = {scene.id: scene for scene in (*self.scenes, *taught)}
        return Candidates(tuple(by_id.values()), self.environments, np.hstack([self.joint_prior, columns]))

    @property
    def ids(self) -> list[str]:
        return [scene.id for scene in self.scenes]

    @property
    def log_prior(self) -> Floats:
        prior = self.joint_prior.sum(axis=0)
        log_prior: Floats = np.log(prior / prior.mean())
        return log_prior
