"""What a user passed to `Recognizer` → a `Setup`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from whichroom.errors import UsageError
from whichroom.formats.bundle_file import load_bundle
from whichroom.formats.container import holds
from whichroom.formats.model_file import load_model
from whichroom.formats.word2vec import read_word_vectors
from whichroom.recognition.objects.parser import word_vectors_of
from whichroom.recognition.presets import choose_preset
from whichroom.recognition.setup import Setup
from whichroom.recognition.taught.model import Model
from whichroom.storage import File
from whichroom.taxonomy.choices import (
    EnvironmentChoice,
    SceneChoice,
    choose_environment,
    choose_scenes,
    choose_words,
)
from whichroom.taxonomy.scene_lists import scene_file


@dataclass(frozen=True)
class Options:
    """`Recognizer` describes each. None leaves the bundle's choice, or the default."""

    environment: EnvironmentChoice | None
    scenes: SceneChoice | None
    sites: File | None
    model: File | Model | None
    bundle: File | None
    words: str | Iterable[str]
    rerank: bool | None
    word_vectors: File | None
    preset: str | None
    rotate: int | None

    def resolve(self) -> Setup:
        if self.scenes is not None and self.sites is not None:
            raise UsageError("scenes and sites both pick the candidates; give one of them")
        setup = self._with_candidates(self._stored())
        if self.word_vectors is not None:
            setup = replace(setup, lexicon=partial(read_word_vectors, self.word_vectors), rerank=True)
        if self.rerank is not None:
            setup = replace(setup, rerank=self.rerank)
        if self.preset is not None:
            choose_preset(self.preset)
            setup = replace(setup, preset=self.preset)
        if self.rotate is not None:
            setup = replace(setup, rotate=_right_angle(self.rotate))
        added = word_vectors_of([word for word in choose_words(self.words) if word not in setup.words])
        return replace(setup, words={**setup.words, **added}, files=self._files(setup))

    def _stored(self) -> Setup:
        model, bundle = self.model, self.bundle
        if bundle is None and isinstance(model, str | os.PathLike) and holds(model, "bundle"):
            bundle, model = model, None
        setup = Setup() if bundle is None else load_bundle(bundle)
        if model is None:
            return setup
        return replace(setup, model=model if isinstance(model, Model) else load_model(model))

    def _with_candidates(self, setup: Setup) -> Setup:
        if self.environment is not None:
            setup = replace(setup, environment=choose_environment(self.environment), scenes=None)
        if self.scenes is not None:
            stored = [*setup.directions, *(setup.model.scenes if setup.model else ())]
            setup = replace(setup, scenes=choose_scenes(self.scenes, stored))
        if self.sites is not None:
            from whichroom.taxonomy.sites import Sites

            setup = replace(setup, sites=Sites.read(self.sites), scenes=None)
        return setup

    def _files(self, setup: Setup) -> tuple[File, ...]:
        named = [self.model, self.bundle, self.sites, self.word_vectors, scene_file(self.scenes)]
        named += [environment.file for environment in setup.environments]
        return tuple(each for each in named if isinstance(each, str | os.PathLike))


def _right_angle(degrees: int) -> int:
    if not isinstance(degrees, int | float) or degrees % 90:
        raise UsageError(f"rotate is 0, 90, 180 or 270 degrees, not {degrees!r}")
    return int(degrees) % 360
