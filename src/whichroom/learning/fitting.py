"""Cross-validate a model's few free numbers, and measure it on photos that it never saw."""

import itertools
from dataclasses import dataclass, replace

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
# At most this share of the user's own photos should be `unknown`.
REFUSED_SHARE = 0.02
# In logits. Past this, nothing would be `unknown` any more.
MAX_PRESENCE_BIAS = 3.0
# Trained word vectors are kept if they put this share more of the held-out photos right.
WORD_GAIN_SHARE = 0.01
# And at least this many, as fewer may be chance.
WORD_GAIN_PHOTOS = 5


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    held_out: Integers
    """The rows that could be held out, in the order of `after`."""
    after: Floats
    """Logits from a model that had not seen the row."""


def fit_model(
    scenes: tuple[Scene, ...], samples: Samples, head: Head = "linear", *, words: bool = True
) -> Fit:
    vectors = samples.vectors
    labels = samples.labels
    whole = fit_parts(scenes, samples)
    groups = groups_of(samples)
    folds = held_out_folds(labels, groups)
    if not folds:
        model = add_columns(combine(whole, DEFAULT_MIX), head, vectors, labels)
        return Fit(model, np.zeros(0, int), np.zeros((0, len(scenes))))
    rows = np.concatenate([np.flatnonzero(fold) for fold in folds])
    parts = [fit_parts(scenes, samples[~fold]) for fold in folds]
    evidence = np.concatenate(
        [_evidence(each, vectors[fold]) for each, fold in zip(parts, folds, strict=True)], axis=1
    )
    weights = _balanced(labels[rows], groups[rows])
    mix = _fit_mix(evidence, labels[rows], weights)
    models = [
        add_columns(combine(each, mix), head, vectors[~fold], labels[~fold])
        for each, fold in zip(parts, folds, strict=True)
    ]
    after = np.concatenate([each.logits(vectors[fold]) for each, fold in zip(models, folds, strict=True)])
    sharpness = fit_sharpness(after, labels[rows], weights)
    model = add_columns(combine(whole, mix), head, vectors, labels)
    model = replace(model, sharpness=sharpness, presence_bias=_presence_bias(models, folds, vectors))
    fit = Fit(model, rows, sharpness * after)
    return _with_word_vectors(fit, samples[rows], groups[rows]) if words else fit


def fit_sharpness(logits: Floats, labels: Integers, weights: Floats) -> float:
    return float(min(SHARPNESSES, key=lambda each: _loss(each * logits, labels, weights) + _caution(each)))


def pipeline_of(model: Model) -> Pipeline:
    """With the model's own scenes as the candidates."""
    return Pipeline(Candidates.listed(model.scenes), scene_space(model.encoder), model)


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
    weights: Floats = len(np.unique(groups)) / len(np.unique(labels)) / np.bincount(labels)[labels]
    return weights


def _loss(logits: Floats, labels: Integers, weights: Floats) -> float:
    """Log loss, bounded so that a few wrong labels do not flatten everything."""
    right = np.exp(logits[np.arange(len(labels)), labels] - logsumexp(logits))
    return float(weights @ -np.log(0.98 * right + 0.02 / logits.shape[1]))


def _caution(ratios: Floats) -> float:
    return CAUTION * float(np.sum(np.log(ratios) ** 2))


def _presence_bias(models: list[Model], folds: list[Flags], vectors: Floats) -> float:
    """Loosen `unknown` until it refuses few of the user's own held-out photos."""
    presences = []
    for model, fold in zip(models, folds, strict=True):
        pipeline = pipeline_of(model)
        presences.append(pipeline.presence(pipeline.logits(vectors[fold])))
    lowest = np.quantile(np.concatenate(presences), REFUSED_SHARE, method="higher").clip(1e-6, LEAST_PRESENCE)
    return min(float(np.log(1 / lowest - 1)), MAX_PRESENCE_BIAS)


def _with_word_vectors(fit: Fit, samples: Samples, groups: Integers) -> Fit:
    """Train Chen et al.'s table on each half, and keep one only if it helps the other half."""
    halves = [np.unique(groups, return_inverse=True)[1] % 2 == side for side in (0, 1)]
    if len(samples) < 20 * WORD_GAIN_PHOTOS or not all(half.any() for half in halves):
        return fit
    start = pipeline_of(fit.model).word_vectors
    probabilities = softmax(fit.after)
    top = np.argsort(-probabilities, axis=1)[:, :TOP]

    def trained(rows: Flags) -> WordVectors:
        return train(start, samples.objects[rows], top[rows], samples.labels[rows])

    reranked = probabilities.copy()
    for half in halves:
        table = trained(~half)
        for row in np.flatnonzero(half):
            reranked[row] = table.rescore(samples.objects[row], probabilities[row])
    gain = (reranked.argmax(axis=1) == samples.labels).sum() - (top[:, 0] == samples.labels).sum()
    if gain < max(WORD_GAIN_PHOTOS, WORD_GAIN_SHARE * len(samples)):
        return fit
    model = replace(fit.model, words=vocabulary().words, word_vectors=trained(halves[0] | halves[1]))
    return replace(fit, model=model, after=np.log(reranked + 1e-30))
