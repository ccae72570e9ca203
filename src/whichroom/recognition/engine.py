"""The steps from a photo to a result. `Recognizer` and the other front ends run them."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from whichroom.encoder.devices import CPU, choose_device
from whichroom.encoder.encoders import Encoder
from whichroom.encoder.image import ImageRunner, shared_runner
from whichroom.errors import UsageError
from whichroom.parallel import one_blas_thread
from whichroom.recognition.objects.doors import door_finder
from whichroom.recognition.objects.lens import Lens
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.request import Request
from whichroom.recognition.result import Result
from whichroom.recognition.setup import Setup
from whichroom.recognition.verdict import Scores
from whichroom.recognition.views.viewer import View, Viewer
from whichroom.recognition.views.way_up import Expectation, turned_back
from whichroom.sources.photos.decoding import Photo
from whichroom.taxonomy.catalogue import Environment
from whichroom.taxonomy.position import Fix

# A photo collection may have been taken at any number of sites.
PIPELINES_KEPT = 128

SiteOdds = tuple[tuple[Environment, float], ...]


class Decision(NamedTuple):
    """The view that an answer rests on, and how it was scored."""

    view: View
    pipeline: Pipeline
    scores: Scores


class Engine:
    """Safe to share between threads. `threads` is how many cores one pass may take; the default is all."""

    def __init__(self, setup: Setup, sharing: "Engine | None" = None) -> None:
        """With `sharing`, that engine's encoders are used, so that they are in memory only once."""
        self.setup = setup
        self.viewer: Viewer
        self.quick_viewer: Viewer
        if sharing:
            self.viewer = sharing.viewer
            self.quick_viewer = sharing.quick_viewer
        else:
            self.viewer = _viewer(setup, setup.encoder)
            smaller = setup.encoder.smaller
            self.quick_viewer = _viewer(setup, smaller) if smaller else self.viewer
        self._acceptance = setup.acceptance
        self._pipeline = lru_cache(PIPELINES_KEPT)(self._new_pipeline)
        # Now, so that bad candidates are refused before any picture is read.
        self._pipeline(setup.encoder, ())
        if self._acceptance:
            self._pipeline(setup.encoder.quick, ())

    @property
    def workers(self) -> int:
        """How many threads should call at once, for the most pictures a second."""
        return self.viewer.runner.workers

    @property
    def at_known_site(self) -> bool:
        return bool(self._site_odds(None, None))

    def pipeline_at(self, reported: Fix | None, given: Fix | None = None) -> Pipeline:
        """The chosen encoder's, for the candidates at that place."""
        return self._pipeline(self.setup.encoder, self._site_odds(reported, given))

    def recognise(
        self, photo: Photo, request: Request, gps: Fix | None = None, threads: int | None = None
    ) -> Result:
        return self.describe(photo, self.decide(photo, gps, threads), request, threads)

    def decide(self, photo: Photo, gps: Fix | None = None, threads: int | None = None) -> Decision:
        """By the quick pass if the preset accepts it, else by the full one."""
        odds = self._site_odds(photo.fix, gps)
        expected = Expectation()
        if self._acceptance:
            if self.setup.encoder.smaller:
                # Or the first doubtful photo would start a download, perhaps days later and offline.
                self.viewer.runner.fetch()
            quick_view = self.quick_viewer.look_quickly(photo.image, threads)
            quick = _scored(quick_view, self._pipeline(self.setup.encoder.quick, odds))
            if self._acceptance.accepts(quick.scores):
                return quick
            expected = Expectation(quick_view.turns, doubt_below=0)
        view = self.viewer.look(photo.image, threads=threads, expected=expected)
        return _scored(view, self._pipeline(self.setup.encoder, odds))

    @one_blas_thread
    def describe(
        self, photo: Photo, decision: Decision, request: Request, threads: int | None = None
    ) -> Result:
        view, pipeline, scores = decision
        result = replace(pipeline.result(scores, request.top), source=photo.source)
        model = self.setup.model
        if model and model.code is not None:
            result = replace(result, columns=tuple(model.columns(view.vector, view.network_output).tolist()))
        if request.objects:
            layout = self.viewer.with_layout(view, threads)
            result = self.with_objects(result, photo, layout, request.field_of_view)
        return result

    def with_objects(self, result: Result, photo: Photo, layout: View, field_of_view: float | None) -> Result:
        """Boxes are found in the upright picture, and reported in the picture as it was given."""
        assert layout.parse is not None
        parser = self.setup.parser
        turns = layout.turns
        lens = Lens.of(layout.image, turns % 2 == 1, field_of_view or photo.field_of_view, photo.is_panorama)
        objects = parser.objects(layout.parse)
        doors = door_finder(self.setup.encoder).find(layout.tokens, lens)
        return replace(
            result,
            objects=tuple(each._replace(box=turned_back(each.box, turns)) for each in objects),
            doors=tuple(each._replace(box=turned_back(each.box, turns)) for each in doors),
            label_map=np.rot90(np.array(parser.words, object)[layout.parse.labels], turns),
        )

    def warm_up(self) -> None:
        """Load all that a photo needs now, so that the first one does not wait for it."""
        self.viewer.warm_up()
        if self._acceptance and self.setup.encoder.smaller:
            self.quick_viewer.warm_up()

    def standalone_setup(self) -> Setup:
        """With all that it would otherwise take from the cache or the network."""
        setup = self.setup
        if setup.lexicon:
            raise UsageError(
                "a word2vec file cannot go in a bundle or to a cluster; a bundle takes it beside it"
            )
        # Where it is used, options can bring the quick pass back, but cannot take a model away.
        viewers = {self.viewer} if setup.model else {self.viewer, self.quick_viewer}
        scenes = setup.own_scenes
        graphs = {}
        directions = {}
        for viewer in viewers:
            encoder = viewer.runner.encoder
            graphs[encoder] = viewer.runner.export()
            vectors = setup.space(encoder).scene_directions(scenes)
            directions[encoder] = dict(zip(scenes, vectors, strict=True))
        return replace(setup, graphs=graphs, directions=directions)

    def _site_odds(self, reported: Fix | None, given: Fix | None) -> SiteOdds:
        """A fix `given` with the call comes first, then the setup's, then what a picture `reported`."""
        fix = given or self.setup.fix or reported
        odds = self.setup.sites.environments_at(fix) if self.setup.sites and fix else {}
        # Rounded, so that nearby fixes share a pipeline.
        return tuple((environment, round(weight, 1)) for environment, weight in odds.items())

    # So that results do not depend, in their last digits, on how many threads BLAS has.
    @one_blas_thread
    def _new_pipeline(self, encoder: Encoder, odds: SiteOdds) -> Pipeline:
        return self.setup.pipeline(encoder, dict(odds))


def _viewer(setup: Setup, encoder: Encoder) -> Viewer:
    # The quick pass runs only on the CPU.
    device = choose_device(setup.device) if encoder == setup.encoder else CPU
    if graphs := setup.graphs.get(encoder):
        return Viewer(ImageRunner(encoder, device, graphs), setup)
    return Viewer(shared_runner(encoder, device), setup)


@one_blas_thread
def _scored(view: View, pipeline: Pipeline) -> Decision:
    return Decision(view, pipeline, pipeline.score(view.observation))
