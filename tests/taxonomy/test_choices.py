import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichroom import UsageError
from whichroom.taxonomy.catalogue import environments, scene_index, scenes
from whichroom.taxonomy.choices import choose_environment, choose_scene, choose_scenes


def ids(chosen):
    return [scene.id for scene in chosen]


def test_environments_are_the_public_ones(data):
    rows = re.findall(r"^\| `(\w+)`[^|]*\| (.*) \|$", (data.parent / "taxonomy.md").read_text(), re.MULTILINE)
    assert {name: ids(each.scenes) for name, each in environments().items()} == {
        name: listed.replace("+", "").split() for name, listed in rows
    }


def test_no_name_belongs_to_two_scenes():
    for scene in scenes().values():
        assert {
            scene_index().find(name) for name in (scene.id, scene.name, *scene.aliases, *scene.places365)
        } == {scene}


@pytest.mark.parametrize(
    ("name", "id_"),
    [
        ("washroom", "bathroom"),
        ("lecture_room", "classroom"),
        ("Bedrooms", "bedroom"),
        ("elevator/door", "elevator"),
    ],
)
def test_aliases_and_merges(name, id_):
    assert choose_scene(name).id == id_


@given(
    st.sampled_from(sorted(scenes())),
    st.sampled_from(["", " ", "-", "_"]),
    st.sampled_from([str.upper, str.title]),
)
def test_case_and_separators_do_not_matter(id_, separator, case):
    assert choose_scene(case(id_.replace("_", separator))).id == id_


def test_a_slip_gets_the_nearest_name_and_new_words_a_new_scene():
    with pytest.raises(UsageError, match="bedroom"):
        choose_scenes("kitchen,bedrom")
    with pytest.raises(UsageError, match="school"):
        choose_environment("shcool")
    assert ids(choose_scenes("tool crib, drying room=racks of wet coats")) == ["tool crib", "drying room"]


@pytest.mark.parametrize(
    "text",
    [
        "kitchen\nliving_room",
        "\ufeffKitchen \r\n\r\n# mine\r\nLiving Room\r\n",
        '"kitchen";"living room";\n;;',
    ],
)
def test_scene_files_as_people_save_them(text, tmp_path):
    (tmp_path / "s.txt").write_bytes(text.encode())
    assert ids(choose_scenes(str(tmp_path / "s.txt"))) == ["kitchen", "living_room"]


@pytest.mark.parametrize(
    ("choice", "cause"), [("gone.txt", "cannot read"), (" , ", "empty"), ("unknown", "cannot be")]
)
def test_bad_scene_lists(choice, cause):
    with pytest.raises(UsageError, match=cause):
        choose_scenes(choice)


def test_own_environment(tmp_path):
    path = tmp_path / "works.toml"
    path.write_text(
        'extends = "office"\nscenes = ["Canteen", "paint booth"]\n[describe]\n"tool crib" = "a cage"'
    )
    chosen = choose_environment(str(path))
    assert chosen.id == "works"
    assert ids(chosen.scenes) == [*ids(environments()["office"].scenes), "paint booth", "tool crib"]
    assert chosen.scenes[-1].descriptions == ("a cage",)


@pytest.mark.parametrize(
    ("text", "cause"), [("scenes = [", "TOML"), ("scene = []", "key"), ("scenes = [1]", "text")]
)
def test_bad_environment_files(text, cause, tmp_path):
    (tmp_path / "e.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        choose_environment(tmp_path / "e.toml")
