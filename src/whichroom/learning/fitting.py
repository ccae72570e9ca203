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
from whichroom.recognition.taught.model import Head, Model, affine
from whichroom.taxonomy.catalogue import Scene
from whichroom.taxonomy.vocabulary import vocabulary

MIXES = np.array(list(itertools.product((0.25, 0.5, 0.7, 1), (0.25, 0.5, 1, 2), (0.1, 0.3, 1))))
DEFAULT_MIX = np.array([1, 1, 0.3])
SHARPNESSES = np.geomspace(0.3, 4, 28)
# How many held-out groups' worth of evidence it takes to move a number from its default.
CAUTION = 4.0
REFUSED_SHARE = 0.02
MAX_PRESENCE_BIAS = 3.0
# Trained word vectors are kept if they put this many more held-out photos right.
WORD_GAIN_SHARE, WORD_GAIN_PHOTOS = 0.01, 5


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
    vectors, labels = samples.vectors, samples.labels
    whole = fit_parts(scenes, vectors, labels)
    groups = groups_of(samples)
    folds = held_out_folds(labels, groups)
    if not folds:
        model = add_columns(combine(whole, DEFAULT_MIX), head, vectors, labels)
        return Fit(model, np.zeros(0, int), np.zeros((0, len(scenes))))
    rows = np.concatenate([np.flatnonzero(fold) for fold in folds])
    parts = [fit_parts(scenes, vectors[~fold], labels[~fold]) for fold in folds]
    evidence = np.concatenate(
        [_evidence(each, vectors[fold]) for each, fold in zip(parts, folds, strict=True)], axis=1
    )
    weights = _balanced(labels[rows], groups[rows])
    mix = min(
        MIXES,
        key=lambda mix: (
            _loss(np.tensordot(mix, evidence, 1), labels[rows], weights) + _caution(mix / DEFAULT_MIX)
        ),
    )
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


def _evidence(parts: Parts, vectors: Floats) -> Floats:
    return np.stack(
        [
            affine(vectors, parts.from_text),
            affine(vectors, parts.from_photos),
            parts.memory.familiarity(vectors),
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
    presence = np.concatenate(
        [
            Pipeline(Candidates.listed(model.scenes), model=model).presence(vectors[fold])
            for model, fold in zip(models, folds, strict=True)
        ]
    )
    lowest = float(np.quantile(presence, REFUSED_SHARE, method="higher").clip(1e-6, 0.5))
    return min(float(np.log(1 / lowest - 1)), MAX_PRESENCE_BIAS)


def _with_word_vectors(fit: Fit, samples: Samples, groups: Integers) -> Fit:
    """Train Chen et al.'s table on each half, and keep one only if it helps the other half."""
    halves = [np.unique(groups, return_inverse=True)[1] % 2 == side for side in (0, 1)]
    if len(samples) < 20 * WORD_GAIN_PHOTOS or not all(half.any() for half in halves):
        return fit
    start = Pipeline(Candidates.listed(fit.model.scenes), model=fit.model).word_vectors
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
