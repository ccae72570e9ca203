import uuid

from whichroom.encoder import text
from whichroom.encoder.encoders import BASE


def test_texts_are_padded_and_cut_to_the_towers_length():
    """The ids are those that transformers' processor gives."""
    tower = text._tower(BASE)
    assert tower.token_ids("A Kitchen") == [235250, 8926, 1] + [0] * 61
    assert tower.token_ids("a" + " kitchen" * 99) == [235250] + [8926] * 62 + [1]


def test_the_tower_is_built_once():
    text.encode_texts(BASE, [uuid.uuid4().hex])
    built = text._tower.cache_info().misses
    text.encode_texts(BASE, [uuid.uuid4().hex])
    assert text._tower.cache_info().misses == built
