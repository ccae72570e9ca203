"""Why a picture got its answer."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from whichroom.arrays import Floats
from whichroom.encoder import GRID
from whichroom.parallel import one_blas_thread
from whichroom.recognition.objects.reranking import Reranking
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.result import Result
from whichroom.recognition.scenes.calibration import hedge
from whichroom.recognition.views.viewer import View
from whichroom.recognizer import Recognizer, Request
from whichroom.sources.photos.decoding import Picture
from whichroom.taxonomy.catalogue import UNKNOWN

# An object is typical of a scene if its weight there is at least this share of the scene's largest.
TELLING = 0.15
OBJECTS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Explanation:
    result: Result
    """The same answer as `classify` gives, with objects and doors."""
    reason: str
    image: Image.Image
    support: Floats
    """(rows, columns): how much each patch favours the first guess over the next ones."""
    scenes: list[str]
    """The names of `reranking.top`."""
    reranking: Reranking
    """On the scale of `result.top`, which equals its products if `reranked`, and else its confidences."""
    reranked: bool
    """Whether `result` used the re-ranking."""


@one_blas_thread
def explain(recognizer: Recognizer, picture: Picture, *, field_of_view: float | None = None) -> Explanation:
    """Classify one picture, and say why it got that answer. The arguments are those of `classify`."""
    request = Request(objects=True, field_of_view=field_of_view).checked()
    photo = recognizer.read(picture)
    pipeline = recognizer.pipeline_at(photo.fix)
    view = recognizer.decisive_view(photo.image, pipeline)
    layout = recognizer.viewer.with_layout(view)
    assert layout.patches is not None
    result = recognizer.describe(photo, view, pipeline, request._replace(objects=False))
    result = recognizer.with_things(result, photo, layout, request)
    reranked = recognizer.setup.table is not None
    reranking = _reranking(pipeline, view, layout, reranked)
    ids = pipeline.candidates.ids
    best = ids.index(result.top[0].scene)
    support = pipeline.scorer.contrast(
        layout.patches, best, [index for index in reranking.top if index != best]
    )
    if result.scene == UNKNOWN:
        because = _why_unknown(pipeline, view)
    else:
        weights = dict(zip(recognizer.parser.words, pipeline.word_vectors.weights[:, best], strict=True))
        objects_decided = reranked and reranking.top[0] != best
        because = _why_named(result, weights, objects_decided)
    return Explanation(
        result=result,
        reason=f"{result.scene} ({result.confidence:.0%}): {because}.",
        image=photo.image,
        support=np.rot90(np.reshape(support, (GRID, GRID)), view.turns),
        scenes=[ids[index] for index in reranking.top],
        reranking=reranking,
        reranked=reranked,
    )


def _reranking(pipeline: Pipeline, view: View, layout: View, reranked: bool) -> Reranking:
    assert layout.parse is not None
    before, presence = pipeline.score(view.observation._replace(objects=None))
    reranking = pipeline.word_vectors.rerank(layout.parse.present, before)
    if reranked:
        after = pipeline.score(view.observation).probabilities
    else:
        after = pipeline.word_vectors.rescore(layout.parse.present, before)
    return reranking._replace(
        confidences=hedge(before, presence)[reranking.top], products=hedge(after, presence)[reranking.top]
    )


def _why_unknown(pipeline: Pipeline, view: View) -> str:
    if pipeline.presence(view.vector) >= 0.5:
        return "the picture is too dark, too bright or too narrow to tell"
    return f"it looks more like {pipeline.scorer.best_outsider(view.vector)} than any candidate"


def _why_named(result: Result, weights: dict[str, float], objects_decided: bool) -> str:
    ranked = sorted(result.objects or (), key=lambda each: -weights[each.name] * each.score)
    least = TELLING * max(weights.values())
    telling = ", ".join([each.name for each in ranked if weights[each.name] > least][:OBJECTS_NAMED])
    because = "by its overall look"
    if objects_decided:
        because = f"by the objects in view ({telling})" if telling else "by the objects in view"
    if len(result.top) > 1:
        because += f"; next is {result.top[1].scene} ({result.top[1].probability:.0%})"
    if telling and not objects_decided:
        because += f". It also shows {telling}"
    return because
