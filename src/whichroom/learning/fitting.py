"""Cross-validate a model's few free numbers, and measure it on photos that it never saw."""

import itertools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, Integers, logsumexp, softmax
from whichroom.learning.heads import Parts, add_columns, combine, fit_parts
from whichroom.learning.samples import Samples
from whichroom.learning.splits import groups_of, held_out_folds
from whichroom.recognition.objects.reranking import TOP, WordVectors, train
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.space import scene_space
from whichroom.recognition.taught.model import Head, Model, affine
from whichroom.recognition.verdict import LEAST_PRESENCE
from whichroom.taxonomy.catalogue import Scene
from whichroom.taxonomy.vocabulary import vocabulary

# The weights that are tried for the wording, the photos and familiarity.
MIXES = np.array(list(itertools.product((0.25, 0.5, 0.7, 1), (0.25, 0.5, 1, 2), (0.1, 0.3, 1))))
DEFAULT_MIX = np.array([1, 1, 0.3])
SHARPNESSES = np.geomspace(0.3, 4, 28)
# How many held-out groups' worth of evidence it takes to move a number from its default.
CAUTION = 4.0
# The share of the labels that is taken to be wrong.
WRONG_LABELS = 0.02
# At most this share of the user's own photos should be `unknown`.
REFUSED_SHARE = 0.02
# In logits. Past this, nothing would be `unknown` any more.
MAX_PRESENCE_BIAS = 3.0
# Trained word vectors are kept if they put this share more of the held-out photos right.
WORD_GAIN_SHARE = 0.01
# And at least this many, as fewer may be chance.
WORD_GAIN_PHOTOS = 5
# With fewer photos than this, none are trained.
FEWEST_FOR_WORDS = 100


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    held_out: Integers
    """The rows that could be held out, in the order of `after`."""
    after: Floats
    """Logits from a model that had not seen the row."""


class _Fold(NamedTuple):
    held: Flags
    """The rows that are held out."""
    unseen: Floats
    """Their vectors."""
    parts: Parts
    """Fitted on the other rows."""

    @classmethod
    def of(cls, scenes: tuple[Scene, ...], samples: Samples, held: Flags) -> "_Fold":
        return cls(held, samples.vectors[held], fit_parts(scenes, samples[~held]))


def fit_model(
    scenes: tuple[Scene, ...], samples: Samples, head: Head = "linear", *, words: bool = True
) -> Fit:
    """With `words`, Chen et al.'s table is trained too."""
    groups = groups_of(samples)
    folds = [_Fold.of(scenes, samples, held) for held in held_out_folds(samples.labels, groups)]
    whole = fit_parts(scenes, samples)
    if not folds:
        model = _assemble(whole, DEFAULT_MIX, head, samples)
        return Fit(model, np.zeros(0, int), np.zeros((0, len(scenes))))

    rows = np.concatenate([np.flatnonzero(fold.held) for fold in folds])
    labels = samples.labels[rows]
    weights = _balanced(labels, groups[rows])
    evidence = np.concatenate([_evidence(fold.parts, fold.unseen) for fold in folds], axis=1)
    mix = _fit_mix(evidence, labels, weights)

    trials = [(_assemble(fold.parts, mix, head, samples[~fold.held]), fold.unseen) for fold in folds]
    logits = np.concatenate([trial.logits(unseen) for trial, unseen in trials])
    sharpness = fit_sharpness(logits, labels, weights)

    model = _assemble(whole, mix, head, samples)
    model = replace(model, sharpness=sharpness, presence_bias=_presence_bias(trials))
    fit = Fit(model, rows, sharpness * logits)
    return _with_word_vectors(fit, samples[rows], groups[rows]) if words else fit


def fit_sharpness(logits: Floats, labels: Integers, weights: Floats) -> float:
    def cost(sharpness: Floats) -> float:
        return _loss(sharpness * logits, labels, weights) + _caution(sharpness)

    return float(min(SHARPNESSES, key=cost))


def pipeline_of(model: Model) -> Pipeline:
    """With the model's own scenes as the candidates."""
    return Pipeline(Candidates.listed(model.scenes), scene_space(model.encoder), model)


def _assemble(parts: Parts, mix: Floats, head: Head, samples: Samples) -> Model:
    return add_columns(combine(parts, mix), head, samples.vectors, samples.labels)


def _fit_mix(evidence: Floats, labels: Integers, weights: Floats) -> Floats:
    def cost(mix: Floats) -> float:
        return _loss(np.tensordot(mix, evidence, 1), labels, weights) + _caution(mix / DEFAULT_MIX)

    best: Floats = min(MIXES, key=cost)
    return best


def _evidence(parts: Parts, vectors: Floats) -> Floats:
    return np.stack(
        [
            affine(vectors, parts.from_text),
            affine(vectors, parts.from_photos),
            parts.memory.familiarity(vectors, parts.encoder.thresholds.same_room),
        ]
    )


def _balanced(labels: Integers, groups: Integers) -> Floats:
    """Each scene weighs the same, and in total the rows count as one for each group."""
    each_scene = len(np.unique(groups)) / len(np.unique(labels))
    weights: Floats = each_scene / np.bincount(labels)[labels]
    return weights


def _loss(logits: Floats, labels: Integers, weights: Floats) -> float:
    """Log loss, bounded so that a few wrong labels do not flatten everything."""
    right = np.exp(logits[np.arange(len(labels)), labels] - logsumexp(logits))
    allowing_for_errors = (1 - WRONG_LABELS) * right + WRONG_LABELS / logits.shape[1]
    return float(weights @ -np.log(allowing_for_errors))


def _caution(ratios: Floats) -> float:
    return CAUTION * float(np.sum(np.log(ratios) ** 2))


def _presence_bias(trials: list[tuple[Model, Floats]]) -> float:
    """Loosen `unknown` until it refuses few of the user's own held-out photos."""
    presences = []
    for model, unseen in trials:
        pipeline = pipeline_of(model)
        presences.append(pipeline.presence(pipeline.logits(unseen)))
    lowest = np.quantile(np.concatenate(presences), REFUSED_SHARE, method="higher").clip(1e-6, LEAST_PRESENCE)
    to_even_odds = float(np.log(1 / lowest - 1))
    return min(to_even_odds, MAX_PRESENCE_BIAS)


def _with_word_vectors(fit: Fit, samples: Samples, groups: Integers) -> Fit:
    """Train Chen et al.'s table on each half, and keep one only if it helps the other half."""
    _, group_numbers = np.unique(groups, return_inverse=True)
    is_even = group_numbers % 2 == 0
    if len(samples) < FEWEST_FOR_WORDS or is_even.all():
        return fit
    start = pipeline_of(fit.model).word_vectors
    probabilities = softmax(fit.after)
    top = np.argsort(-probabilities, axis=1)[:, :TOP]

    def trained(rows: Flags) -> WordVectors:
        return train(start, samples.objects[rows], top[rows], samples.labels[rows])

    reranked = probabilities.copy()
    for half in (is_even, ~is_even):
        table = trained(~half)
        for row in np.flatnonzero(half):
            reranked[row] = table.rescore(samples.objects[row], probabilities[row])
    right_before = (top[:, 0] == samples.labels).sum()
    right_after = (reranked.argmax(axis=1) == samples.labels).sum()
    if right_after - right_before < max(WORD_GAIN_PHOTOS, WORD_GAIN_SHARE * len(samples)):
        return fit
    model = replace(fit.model, words=vocabulary().words, word_vectors=trained(np.ones(len(samples), bool)))
    return replace(fit, model=model, after=np.log(reranked + 1e-30))
