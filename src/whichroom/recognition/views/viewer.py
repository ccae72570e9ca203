"""Run the encoder on a picture, the right way up and at its best."""

from collections.abc import Callable
from typing import NamedTuple

from PIL import Image

from whichroom.arrays import Floats, Pixels
from whichroom.encoder.image import ImageRunner, quick_pixels, to_pixels
from whichroom.encoder.network import NetworkRunner
from whichroom.parallel import one_blas_thread
from whichroom.recognition.objects.parser import Parse
from whichroom.recognition.setup import Setup
from whichroom.recognition.verdict import Observation
from whichroom.recognition.views import quality
from whichroom.recognition.views.way_up import Expectation, best_turn, turn_probabilities, turned


class View(NamedTuple):
    """Everything that one pass of the encoder gives, before any candidates are considered."""

    vector: Floats
    tokens: Floats
    image: Image.Image
    """Upright, and brightened if it was dark."""
    turns: int
    """The clockwise quarter turns that made it upright."""
    turn_odds: Floats
    """The probability that it needs 0, 1, 2 or 3 more."""
    is_poor: bool
    shows_layout: bool
    """Whether `tokens` are the full pass's, each in its own place, as objects and doors need."""
    patches: Floats | None = None
    parse: Parse | None = None
    network_output: Floats | None = None

    @property
    def observation(self) -> Observation:
        objects = self.parse.present if self.parse else None
        return Observation(self.vector, objects, self.network_output, self.is_poor)


class Viewer:
    """Safe to share between threads. `threads` is how many cores one pass may take; the default is all."""

    def __init__(self, runner: ImageRunner, setup: Setup) -> None:
        self.runner = runner
        self._is_warm = False
        self._parser = setup.parser
        self._always_parses = setup.table is not None
        self._given_turns = None if setup.rotate is None else setup.rotate // 90
        network = setup.model and setup.model.network
        self._network = NetworkRunner(network.graph, network.side) if network else None

    def warm_up(self) -> None:
        """Load the encoder, for passes on one thread."""
        if not self._is_warm:
            self.look(Image.new("RGB", (1, 1)), threads=1, expected=Expectation(doubt_below=0))
            self._is_warm = True

    def look_quickly(self, image: Image.Image, threads: int | None = None) -> View:
        """The quick pass, on a smaller picture."""
        return self._upright(image, quick_pixels, Expectation(), threads)._replace(shows_layout=False)

    def look(
        self,
        image: Image.Image,
        *,
        parse: bool = False,
        threads: int | None = None,
        expected: Expectation | None = None,
    ) -> View:
        """The full pass."""
        view = self._upright(image, self._full_pixels, expected or Expectation(), threads)
        if self._network:
            view = view._replace(network_output=self._network(view.image, threads))
        return self._parsed(view) if parse or self._always_parses else view

    def with_layout(self, view: View, threads: int | None = None) -> View:
        """The same picture, parsed. `view` may be from another encoder's quick pass."""
        if not view.shows_layout:
            vector, tokens = self.runner.encode(self._full_pixels(view.image), threads)
            view = view._replace(vector=vector, tokens=tokens, shows_layout=True, parse=None)
        return view if view.parse else self._parsed(view)

    def _full_pixels(self, image: Image.Image) -> Pixels:
        return to_pixels(image, self.runner.encoder.side)

    def _upright(
        self,
        image: Image.Image,
        prepare: Callable[[Image.Image], Pixels],
        expected: Expectation,
        threads: int | None,
    ) -> View:
        image, is_poor = quality.assess(image)
        folds = quality.needs_folding(image)

        def encoded(turns: int) -> View:
            upright = turned(image, turns)
            pixels = prepare(quality.folded(upright) if folds else upright)
            vector, tokens = self.runner.encode(pixels, threads)
            turn_odds = turn_probabilities(self.runner.encoder, tokens)
            return View(vector, tokens, upright, turns % 4, turn_odds, is_poor, shows_layout=not folds)

        if self._given_turns is not None:
            return encoded(self._given_turns)
        view = encoded(expected.turns)
        # A strip has too little floor and ceiling to tell by.
        if folds or view.turn_odds[0] >= expected.doubt_below:
            return view
        views = [view, *(encoded(expected.turns + more) for more in (1, 2, 3))]
        return views[best_turn([each.turn_odds for each in views])]

    @one_blas_thread
    def _parsed(self, view: View) -> View:
        patches = self.runner.patch_vectors(view.tokens)
        return view._replace(patches=patches, parse=self._parser.parse(patches))
