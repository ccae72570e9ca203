"""What `teach` or `finetune` learnt about a user's scenes."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from whichroom.arrays import Flags, Floats, Integers, sigmoid, unit
from whichroom.encoder.encoders import Encoder
from whichroom.recognition.objects.reranking import WordVectors
from whichroom.recognition.taught.ecoc import column_logits, decode
from whichroom.taxonomy.catalogue import Environment, Scene

Head: TypeAlias = Literal["linear", "ecoc", "ecoc-regression"]
HEADS: tuple[Head, ...] = ("linear", "ecoc", "ecoc-regression")

# What a view that is the very same as a remembered one adds to its scene's logit.
FULL_FAMILIARITY = 12.8


@dataclass(frozen=True, eq=False)
class Network:
    """A fine-tuned CNN: `pixels` (pictures, side, side, RGB) → a logit for each scene or ECOC column."""

    graph: bytes
    side: int


@dataclass(frozen=True, eq=False)
class Memory:
    """A few views of each scene, to tell these very rooms from others of their kind."""

    centre: Floats
    views: Floats
    starts: Integers
    """Where each scene's rows of `views` begin."""

    def familiarity(self, vectors: Floats, same_room: float) -> Floats:
        """A bonus to each scene's logit, which is zero unless a view of it passes the cosine `same_room`."""
        nearest = np.maximum.reduceat(unit(vectors - self.centre) @ self.views.T, self.starts, axis=-1)
        bonus: Floats = FULL_FAMILIARITY / (1 - same_room) * np.maximum(nearest - same_room, 0)
        return bonus


@dataclass(frozen=True, eq=False)
class Model:
    encoder: Encoder
    scenes: tuple[Scene, ...]
    directions: Floats
    """Each scene's stand-in for a wording, to compete with untaught scenes."""
    memory: Memory
    weights: Floats
    """(scenes, width + 1), with the bias last."""
    familiarity_weight: float = 1.0
    head: Head = "linear"
    code: Flags | None = None
    """(scenes, columns), for an ECOC head."""
    column_weights: Floats | None = None
    """(columns, width + 1): what each binary classifier adds to the scenes' scores."""
    network: Network | None = None
    sharpness: float = 1.0
    """Multiplies the logits, so that the probabilities are calibrated."""
    presence_bias: float = 0.0
    """Added to the log odds that a picture shows a candidate, so that few of the user's own are refused."""
    words: tuple[str, ...] = ()
    """The objects that are the rows of `word_vectors`."""
    word_vectors: WordVectors | None = None
    environment: Environment | None = None
    """Whose untaught scenes are candidates too, unless the user picks others."""

    def familiarity(self, vectors: Floats) -> Floats:
        return self.memory.familiarity(vectors, self.encoder.thresholds.same_room)

    def scene_logits(self, vectors: Floats) -> Floats:
        return affine(vectors, self.weights) + self.familiarity_weight * self.familiarity(vectors)

    def columns(self, vectors: Floats, network_output: Floats | None = None) -> Floats:
        """p: each binary classifier's probability of its ones."""
        if network_output is not None:
            return sigmoid(network_output)
        assert self.code is not None and self.column_weights is not None
        return sigmoid(
            column_logits(self.code, self.scene_logits(vectors)) + affine(vectors, self.column_weights)
        )

    def logits(self, vectors: Floats, network_output: Floats | None = None) -> Floats:
        if self.code is not None:
            by_regression = self.head == "ecoc-regression"
            return self.sharpness * decode(self.code, self.columns(vectors, network_output), by_regression)
        if network_output is not None:
            return self.sharpness * network_output
        return self.sharpness * self.scene_logits(vectors)


def affine(vectors: Floats, weights: Floats) -> Floats:
    return vectors @ weights[:, :-1].T + weights[:, -1]
