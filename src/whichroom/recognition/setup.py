"""Everything that a user chose, resolved: what a recognizer runs on, and what a bundle stores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from whichroom.arrays import Floats
from whichroom.recognition.objects.parser import SceneParser
from whichroom.recognition.objects.text_table import Lexicon, Reranker, Table
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.presets import DEFAULT_PRESET
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.space import SceneSpace, scene_space
from whichroom.recognition.taught.model import Model
from whichroom.storage import File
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
    rerank: bool | None = None
    """None re-ranks only by a table that the model or the user brings."""
    preset: str = DEFAULT_PRESET
    rotate: int | None = None
    """Degrees clockwise. None finds the way up."""
    lexicon: Lexicon | None = None
    directions: Mapping[Scene, Floats] = field(default_factory=dict)
    """From a bundle, so that the user's own scenes need no text tower."""
    graphs: Mapping[str, bytes] | None = None
    """From a bundle: the encoder."""
    files: tuple[File, ...] = ()
    """Every file that all this was read from."""

    @property
    def environments(self) -> list[Environment]:
        """Each that was named, by the user, the model or a site."""
        named = [self.environment, self.model.environment if self.model else None]
        return [*filter(None, named), *(self.sites.environments if self.sites else ())]

    @property
    def most_candidates(self) -> int:
        """No picture is ranked among more scenes, wherever it was taken."""
        everywhere = dict.fromkeys(self.sites.environments, 1.0) if self.sites else None
        return max(len(self._candidates(odds).scenes) for odds in (None, everywhere))

    @property
    def table(self) -> Table | None:
        """The one table that re-ranks by objects, if any does."""
        if self.rerank is False:
            return None
        if self.lexicon:
            return "text"
        if self.model and self.model.word_vectors:
            return "model"
        return "text" if self.rerank else None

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
            Reranker(self.parser, self.table, self.lexicon),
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
