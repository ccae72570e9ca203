"""Fit the temperature and the `unknown` rule on training photos, over many candidate lists."""

import json
import random
from dataclasses import asdict, replace

import numpy as np
from scipy.optimize import minimize

from tools.data import PHOTO_SETS, encoded, scene_list
from whichroom.arrays import logsumexp, softmax
from whichroom.recognition.scenes.calibration import CALIBRATION, Calibration, confidence
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.scorer import TextScorer
from whichroom.recognition.scenes.space import scene_space
from whichroom.taxonomy.catalogue import environments, scenes

# How often a picture shows none of the candidates. Assumed, not measured.
ABSENT_SHARE = 0.1
# There are no training photos of other places, so that rule is set by how many rooms it may refuse.
ROOMS_TAKEN_FOR_ELSEWHERE = 0.01
SCALES = range(30, 72, 2)
ANYWHERE_SCALES = np.linspace(0.7, 1, 16)


def training_photos(encoder):
    # rooms5 has eight times as many photos of each scene as the others.
    sets = [encoded(encoder, f"{name}/train", 5 if name == "rooms5" else 1) for name in PHOTO_SETS]
    truth = [scenes()[path.parent.name] for paths, _ in sets for path in paths]
    return truth, np.concatenate([vectors for _, vectors in sets])


def trials(space, truth, vectors):
    """For each candidate list: every photo's similarities, its right column, and whether it is absent."""
    draw = random.Random(0)
    lists = [[scenes()[id_] for id_ in scene_list(name)] for name in PHOTO_SETS]
    lists += [environments()[name].scenes for name in PHOTO_SETS[1:]]
    lists += [draw.sample(list(scenes().values()), size) for size in (8, 16, 40)]
    for listed in lists:
        families = {scene.family for scene in listed}
        column = np.array([listed.index(scene) if scene in listed else -1 for scene in truth])
        absent = np.array([scene.family not in families for scene in truth])
        yield TextScorer(Candidates.listed(tuple(listed)), space)(vectors), column, absent


def fit_at(scale, space, all_trials, truth, vectors):
    """The best `unknown` rule at one temperature, and the log loss of the confidences it gives."""
    logits = [
        [scale * group.astype(float) for group in similarities[1:]] for similarities, _, _ in all_trials
    ]
    totals = np.concatenate([[logsumexp(group) for group in groups] for groups in logits], axis=1)
    match, other, elsewhere = totals
    present = np.concatenate([column >= 0 for _, column, _ in all_trials])
    absent = np.concatenate([absent for _, _, absent in all_trials])
    indoor_bias = -np.quantile(np.logaddexp(match, other) - elsewhere, ROOMS_TAKEN_FOR_ELSEWHERE)

    def log_loss(rule):
        odds = rule[0] * (match - other) + rule[1] * match + rule[2]
        missed, admitted = np.logaddexp(0, -odds[present]).mean(), np.logaddexp(0, odds[absent]).mean()
        return (1 - ABSENT_SHARE) * missed + ABSENT_SHARE * admitted

    calibration = Calibration(scale, indoor_bias, *minimize(log_loss, [1, 0, 0]).x)
    errors = []
    for groups, (_, column, _) in zip(logits, all_trials, strict=True):
        errors.append(losses(softmax(groups[0]), calibration.presence(*groups), column)[column >= 0])
    errors.append(losses_with_no_options(calibration, space, truth, vectors))
    return np.mean(np.concatenate(errors)), calibration


def losses_with_no_options(calibration, space, truth, vectors):
    """Every scene is then a candidate, so none speaks against the others."""
    anywhere = Candidates.anywhere()
    logits = TextScorer(anywhere, space)(vectors).scaled(calibration.scale)
    columns = [anywhere.scenes.index(scene) for scene in truth]
    ranking = softmax(calibration.anywhere_scale * (logits.candidates + anywhere.log_prior))
    return losses(ranking, calibration.presence(*logits[1:]), columns)


def losses(probabilities, presence, columns):
    """The log loss of each confidence, as a forecast of whether the first guess is right."""
    sure = confidence(probabilities, presence).clip(1e-6, 1 - 1e-6)
    return -np.log(np.where(probabilities.argmax(axis=1) == columns, sure, 1 - sure))


def fit(encoder, sparing):
    space = scene_space(encoder)
    truth, vectors = training_photos(encoder)
    all_trials = list(trials(space, truth, vectors))
    fits = [fit_at(scale, space, all_trials, truth, vectors) for scale in SCALES]
    _, best = min(fits, key=lambda each: each[0])
    best = min(
        (replace(best, anywhere_scale=scale) for scale in ANYWHERE_SCALES),
        key=lambda each: losses_with_no_options(each, space, truth, vectors).mean(),
    )
    fitted = {name: round(float(value), 3) for name, value in asdict(best).items()}
    encoder.fitted(CALIBRATION).write_text(json.dumps(fitted, indent=2) + "\n")
    print(fitted)
