"""Why a picture got its answer."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from whichroom.arrays import Floats
from whichroom.parallel import one_blas_thread
from whichroom.recognition.engine import Decision
from whichroom.recognition.objects.reranking import Reranking, WordVectors
from whichroom.recognition.request import Request
from whichroom.recognition.result import Result
from whichroom.recognition.scenes.calibration import evened_out
from whichroom.recognition.verdict import Refusal
from whichroom.recognition.views.viewer import View
from whichroom.recognizer import Recognizer, engine_of
from whichroom.sources.photos.decoding import Picture, read_named_photo

# An object is typical of a scene if its weight there is at least this share of the scene's largest.
TELLING = 0.15
# More would not fit a one-line reason.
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
    """Classify one picture, and say why it got that answer.

    Args:
        recognizer: Gives the answer.
        picture: A path, a file's bytes, a PIL image or an array.
        field_of_view: Horizontal, in degrees, for the doors' bearings. Default: the picture's own, or 60.
    """
    engine = engine_of(recognizer)
    request = Request(field_of_view=field_of_view)
    photo = read_named_photo(picture)
    decision = engine.decide(photo)
    layout = engine.viewer.with_layout(decision.view)
    assert layout.patches is not None
    result = engine.with_objects(engine.describe(photo, decision, request), photo, layout, field_of_view)

    # The patches and objects are the chosen encoder's, even where a smaller one gave the answer.
    pipeline = engine.pipeline_at(photo.fix)
    reranked = engine.setup.table is not None
    reranking = _reranking(decision, pipeline.word_vectors, layout, reranked)
    ids = pipeline.candidates.ids
    best = ids.index(result.top[0].scene)
    runners_up = [index for index in reranking.top if index != best]
    grid = engine.setup.encoder.grid
    support = pipeline.scorer.contrast(layout.patches, best, runners_up).reshape(grid, grid)

    if refusal := decision.scores.refusal:
        because = _why_unknown(refusal, decision)
    else:
        weights = dict(zip(engine.setup.parser.words, pipeline.word_vectors.weights[:, best], strict=True))
        objects_decided = reranked and reranking.top[0] != best
        because = _why_named(result, weights, objects_decided)
    return Explanation(
        result=result,
        reason=f"{result.scene} ({result.confidence:.0%}): {because}.",
        image=photo.image,
        support=np.rot90(support, layout.turns),
        scenes=[ids[index] for index in reranking.top],
        reranking=reranking,
        reranked=reranked,
    )


def _reranking(decision: Decision, table: WordVectors, layout: View, reranked: bool) -> Reranking:
    assert layout.parse is not None
    scores = decision.scores
    if reranked:
        before = decision.pipeline.score(scores.seen._replace(objects=None)).probabilities
        after = scores.probabilities
    else:
        before = scores.probabilities
        after = table.rescore(layout.parse.present, before)
    reranking = table.rerank(layout.parse.present, before)
    return reranking._replace(
        confidences=evened_out(before, scores.presence)[reranking.top],
        products=evened_out(after, scores.presence)[reranking.top],
    )


def _why_unknown(refusal: Refusal, decision: Decision) -> str:
    if refusal is Refusal.POOR_PICTURE:
        return "the picture is too dark, too bright or too narrow to tell"
    outsider = decision.pipeline.scorer.best_outsider(decision.scores.logits)
    return f"it looks more like {outsider} than any candidate"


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
