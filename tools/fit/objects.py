"""Regenerate the scene parser's word vectors, and fit the one threshold that all words share.

object_labels.csv says which of 15 objects are in 60 training photos. It is model-labelled.
"""

import csv
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from tools.data import DATA, PHOTO_SETS, ROOT, patches_of, photos, save_arrays
from whichroom.recognition.objects.parser import VECTORS, ObjectSpace, SceneParser, embed_words
from whichroom.taxonomy.vocabulary import vocabulary

# Removing the whole mean would also remove what is really in most rooms.
CENTRING = 0.5


def fit(encoder, sparing):
    sample = [path for name in PHOTO_SETS[1:] for path in photos(f"{name}/train")[::25]]
    centre = CENTRING * np.mean([patches_of(encoder, path).mean(axis=0) for path in sample], axis=0)
    space = ObjectSpace(embed_words(encoder, vocabulary().words), centre, np.array([1.0, 0.0]))
    parser = SceneParser(encoder, space=space)
    with (ROOT / "tools/fit/object_labels.csv").open() as file:
        labels = {row["file"]: row["objects"].split() for row in csv.DictReader(file)}
    words = sorted({word for listed in labels.values() for word in listed})
    columns = [parser.words.index(word) for word in words]
    evidence = np.array(
        [logit(parser.parse(patches_of(encoder, DATA / name)).scores[columns]) for name in labels]
    )
    signs = np.array([[1 if word in listed else -1 for word in words] for listed in labels.values()])
    logistic = minimize(lambda p: np.logaddexp(0, -signs * p[0] * (evidence - p[1])).sum(), [30, 0.25]).x
    print("slope and midpoint", logistic)
    save_arrays(encoder.fitted(VECTORS), vars(replace(space, logistic=logistic)))
