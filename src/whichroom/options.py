"""What a user passed to `Recognizer` → a `Setup`. Every option is resolved here."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from whichroom.encoder.encoders import DEFAULT_ENCODER, Encoder, choose_encoder
from whichroom.errors import ModelError, UsageError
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
from whichroom.taxonomy.position import FixChoice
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
    encoder: str | None
    gps: FixChoice | None
    device: str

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
        new_words = [word for word in choose_words(self.words) if word not in setup.words]
        return replace(
            setup,
            fix=setup.checked_fix(self.gps),
            words={**setup.words, **word_vectors_of(setup.encoder, new_words)},
            device=self.device,
            files=self._files(setup),
        )

    def _stored(self) -> Setup:
        """The bundle and the model, with their encoder."""
        model, bundle = self.model, self.bundle
        if bundle is None and isinstance(model, str | os.PathLike) and holds(model, "bundle"):
            bundle, model = model, None
        setup = Setup()
        claims: dict[str, Encoder] = {}
        if bundle is not None:
            setup = load_bundle(bundle)
            claims[f"the bundle {bundle}"] = setup.encoder
        if model is not None:
            loaded = model if isinstance(model, Model) else load_model(model)
            setup = replace(setup, model=loaded)
            claims["the model" if loaded is model else f"the model {model}"] = loaded.encoder
        return replace(setup, encoder=self._one_encoder(claims))

    def _one_encoder(self, claims: dict[str, Encoder]) -> Encoder:
        """`claims` has each stored file's encoder. Its vectors mean nothing to another."""
        chosen = None if self.encoder is None else choose_encoder(self.encoder)
        made_with = " and ".join(
            f"{what} was made with the {each.name} encoder" for what, each in claims.items()
        )
        stored = set(claims.values())
        if len(stored) > 1:
            raise ModelError(f"{made_with}; make one of them again, with the other's --encoder")
        if chosen and stored - {chosen}:
            raise ModelError(
                f"{made_with}; leave --encoder out, or make it again with --encoder {chosen.name}"
            )
        return chosen or next(iter(stored), DEFAULT_ENCODER)

    def _with_candidates(self, setup: Setup) -> Setup:
        if self.environment is not None:
            setup = replace(setup, environment=choose_environment(self.environment), scenes=None)
        if self.scenes is not None:
            stored = [*setup.directions.get(setup.encoder, ()), *(setup.model.scenes if setup.model else ())]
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
