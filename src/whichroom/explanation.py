"""Why a picture got its answer."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from whichroom.arrays import Floats
from whichroom.encoder import GRID
from whichroom.parallel import one_blas_thread
from whichroom.recognition.result import Result
from whichroom.recognition.word_vectors import Reranking
from whichroom.recognizer import Recognizer, Request
from whichroom.sources.photos import Picture
from whichroom.taxonomy.catalogue import UNKNOWN

# An object speaks for a scene if its weight there is at least this share of the scene's largest.
TELLING = 0.15


@dataclass(frozen=True, eq=False)
class Explanation:
    result: Result
    reason: str
    image: Image.Image
    support: Floats
    """(rows, columns): how much each patch favours the first guess over the next ones."""
    scenes: list[str]
    """The names of `reranking.top`."""
    reranking: Reranking
    reranked: bool
    """Whether `result` used the re-ranking."""


@one_blas_thread
def explain(recognizer: Recognizer, picture: Picture, *, field_of_view: float | None = None) -> Explanation:
    photo = recognizer.read(picture)
    view = recognizer.look(photo.image, parse=True)
    assert view.parse is not None and view.patches is not None
    result = recognizer.describe(photo, view, Request(objects=True, field_of_view=field_of_view).checked())
    pipeline = recognizer.pipeline_at(photo.fix)
    ids = pipeline.candidates.ids
    reranking = pipeline.word_vectors.rerank(
        view.parse.present, pipeline.score(view.observation._replace(objects=None)).probabilities
    )
    best = ids.index(result.top[0].scene)
    support = pipeline.scorer.contrast(
        view.patches, best, [index for index in reranking.top if index != best]
    )
    if result.scene == UNKNOWN:
        because = f"it looks more like {pipeline.scorer.best_outsider(view.vector)} than any candidate"
    else:
        weights = dict(zip(recognizer.parser.words, pipeline.word_vectors.weights[:, best], strict=True))
        ranked = sorted(result.objects or (), key=lambda each: -weights[each.name] * each.score)
        telling = [each.name for each in ranked if weights[each.name] >= TELLING * max(weights.values())][:3]
        because = (
            f"it shows {', '.join(telling)}" if telling else "by its overall look, with no telling object"
        )
        if len(result.top) > 1:
            because += f"; next is {result.top[1].scene} ({result.top[1].probability:.0%})"
    return Explanation(
        result=result,
        reason=f"{result.scene} ({result.confidence:.0%}): {because}.",
        image=photo.image,
        support=np.reshape(support, (GRID, GRID)),
        scenes=[ids[index] for index in reranking.top],
        reranking=reranking,
        reranked=recognizer.setup.rerank,
    )
