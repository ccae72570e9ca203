"""Everything that a user chose, resolved: what a recognizer runs on, and what a bundle stores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from whichroom.arrays import Floats
from whichroom.recognition.candidates import Candidates
from whichroom.recognition.model import Model
from whichroom.recognition.objects import SceneParser
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.scene_space import SceneSpace, scene_space
from whichroom.recognition.word_tables import Lexicon, Reranker
from whichroom.taxonomy.catalogue import Environment, Scene

if TYPE_CHECKING:
    from whichroom.taxonomy.sites import Sites


@dataclass(frozen=True, eq=False)
class Setup:
    environment: Environment | None = None
    scenes: tuple[Scene, ...] | None = None
    sites: "Sites | None" = None
    model: Model | None = None
    words: Mapping[str, Floats] = field(default_factory=dict)
    """The user's own objects, with their text vectors."""
    rerank: bool = False
    lexicon: Lexicon | None = None
    directions: Mapping[Scene, Floats] = field(default_factory=dict)
    """From a bundle, so that the user's own scenes need no text tower."""
    graphs: Mapping[str, bytes] | None = None
    """From a bundle: the encoder."""

    @cached_property
    def parser(self) -> SceneParser:
        return SceneParser(self.words)

    @cached_property
    def space(self) -> SceneSpace:
        return replace(scene_space(), taught=self.directions) if self.directions else scene_space()

    def pipeline(self, site_odds: Mapping[Environment, float] | None = None) -> Pipeline:
        pipeline = Pipeline(
            self._candidates(site_odds),
            self.model,
            Reranker(self.parser, self.rerank, self.lexicon),
            self.space,
        )
        if self.lexicon:
            pipeline.word_vectors  # noqa: B018 - so that a bad file is refused before any picture is read
        return pipeline

    def _candidates(self, site_odds: Mapping[Environment, float] | None) -> Candidates:
        taught = self.model.scenes if self.model else ()
        environment = self.environment or (self.model.environment if self.model else None)
        if self.scenes:
            return Candidates.listed(self.scenes, environment)
        if odds := site_odds or ({environment: 1.0} if environment else None):
            return Candidates.among(odds).including(taught)
        return Candidates.listed(taught) if taught else Candidates.anywhere()
