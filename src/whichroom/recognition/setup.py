"""Everything that a user chose, resolved: what a recognizer runs on, a bundle stores and Ray sends."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from whichroom.arrays import Floats
from whichroom.encoder.devices import CPU, choose_device
from whichroom.encoder.encoders import DEFAULT_ENCODER, Encoder
from whichroom.errors import UsageError
from whichroom.recognition.objects.parser import SceneParser
from whichroom.recognition.objects.text_table import Lexicon, Reranker, Table
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.presets import DEFAULT_PRESET, Acceptance, choose_preset
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.space import SceneSpace, scene_space
from whichroom.recognition.taught.model import Model
from whichroom.storage import File
from whichroom.taxonomy import catalogue
from whichroom.taxonomy.catalogue import Environment, Scene
from whichroom.taxonomy.position import Fix, FixChoice, choose_fix

if TYPE_CHECKING:
    from whichroom.taxonomy.sites import Sites


@dataclass(frozen=True, eq=False)
class Setup:
    encoder: Encoder = DEFAULT_ENCODER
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
    directions: Mapping[Encoder, Mapping[Scene, Floats]] = field(default_factory=dict)
    """From a bundle, so that the user's own scenes need no text tower."""
    graphs: Mapping[Encoder, Mapping[str, bytes]] = field(default_factory=dict)
    """From a bundle, so that nothing is downloaded."""
    fix: Fix | None = None
    device: str = "cpu"
    files: tuple[File, ...] = ()
    """Every file that all this was read from."""

    @property
    def environments(self) -> list[Environment]:
        """Each that was named, by the user, the model or a site."""
        named = [self.environment, self.model.environment if self.model else None]
        return [*filter(None, named), *(self.sites.environments if self.sites else ())]

    @property
    def own_scenes(self) -> list[Scene]:
        """Those that need the text tower: neither built in nor taught."""
        named = [*(self.scenes or ()), *(scene for each in self.environments for scene in each.scenes)]
        known = {*catalogue.scenes().values(), *(self.model.scenes if self.model else ())}
        return list(dict.fromkeys(scene for scene in named if scene not in known))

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

    @property
    def acceptance(self) -> Acceptance | None:
        """What the quick pass must reach. None if there is no such pass."""
        # Models and objects are fitted to the full pass, and an accelerator is better off with one shape.
        if self.model or self.table or choose_device(self.device) is not CPU:
            return None
        return choose_preset(self.preset).acceptance(self.encoder)

    @cached_property
    def parser(self) -> SceneParser:
        return SceneParser(self.encoder, self.words)

    def checked_fix(self, gps: FixChoice | None) -> Fix | None:
        if gps is None:
            return None
        if self.sites is None:
            raise UsageError("a GPS fix needs a file of sites to look it up in")
        return choose_fix(gps)

    def space(self, encoder: Encoder) -> SceneSpace:
        return scene_space(encoder).including(self.directions.get(encoder, {}))

    def pipeline(self, encoder: Encoder, site_odds: Mapping[Environment, float] | None = None) -> Pipeline:
        """`encoder` is the setup's own, or the one that makes its quick pass."""
        candidates = self._candidates(site_odds)
        if encoder != self.encoder:
            return Pipeline(candidates, self.space(encoder))
        reranker = Reranker(self.parser, self.table, self.lexicon)
        pipeline = Pipeline(candidates, self.space(encoder), self.model, reranker)
        if self.lexicon:
            pipeline.word_vectors  # noqa: B018 - so that a bad file is refused before any picture is read
        return pipeline

    def _candidates(self, site_odds: Mapping[Environment, float] | None) -> Candidates:
        taught = self.model.scenes if self.model else ()
        environment = self.environment or (self.model.environment if self.model else None)
        if self.scenes:
            return Candidates.listed(self.scenes, environment)
        if site_odds:
            return Candidates.among(site_odds).including(taught)
        if environment:
            return Candidates.among({environment: 1.0}).including(taught)
        return Candidates.listed(taught) if taught else Candidates.anywhere()
