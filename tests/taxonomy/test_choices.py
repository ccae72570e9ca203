import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichroom import UsageError
from whichroom.learning.dataset import scene_folders
from whichroom.taxonomy.catalogue import environments, scene_index, scenes
from whichroom.taxonomy.choices import choose_environment, choose_scene, choose_scenes, match_scene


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


@pytest.mark.parametrize(
    "pair",
    [
        ("Lobby -1", "Lobby 1"),
        ("Room 1.12", "Room 11.2"),
        ("Room 1 12", "Room 112"),
        ("C++ lab", "C lab"),
        ("कमरा", "कमरे"),
    ],
)
def test_names_that_differ_stay_different(pair, tmp_path):
    for name in pair:
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.jpg").touch()
    assert sorted(ids(scene_folders(tmp_path))) == sorted(pair) and ids(choose_scenes(pair)) == list(pair)
    assert [match_scene(name.upper().replace(" ", "_"), pair) for name in pair] == list(pair)
    assert match_scene("lobby-1", ["Lobby -1", "Lobby 1"]) == "Lobby 1"


def test_names_side_by_side_are_different_scenes(tmp_path):
    names = ["master bedroom", "guest room", "nursery", "bedroom"]
    (tmp_path / "e.toml").write_text(f"scenes = {names}")
    for chosen in (choose_scenes(names), choose_environment(tmp_path / "e.toml").scenes):
        assert ids(chosen) == names and {scene.family for scene in chosen} == {"bedroom"}
    assert ids(choose_scenes("Kitchen,kitchen,guest room")) == ["kitchen", "bedroom"]


def test_another_language_is_no_slip():
    assert ids(choose_scenes("Küche,Korridor,Toilette")) == ["Küche", "Korridor", "Toilette"]


def test_the_advice_for_a_slip_works_in_toml_too(tmp_path):
    (tmp_path / "e.toml").write_text('scenes = ["logo", "bedrom=a room of beds"]')
    assert ids(choose_environment(tmp_path / "e.toml").scenes) == ["logo", "bedrom"]


@pytest.mark.parametrize(
    "text",
    [
        'Scene,Description\nkitchen,\ntool crib,"a cage, locked"',
        "sep=;\nOur rooms;;\nid;name;description\n1;kitchen\n;;\n2;tool crib;a cage, locked",
        "rooms\nkitchen\ntool crib=a cage, locked",
    ],
)
def test_a_table_of_scenes(text, tmp_path):
    (tmp_path / "s.csv").write_text(text)
    chosen = choose_scenes(tmp_path / "s.csv")
    assert ids(chosen) == ["kitchen", "tool crib"] and chosen[1].descriptions == ("a cage, locked",)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("rooms.tx", "cannot read"),
        ("room_lst", "did you mean room_list.txt"),
        ("room_list.txt,b.txt", "one file"),
        ("e.toml", "after -e"),
        ("wide.csv", "several columns"),
    ],
)
def test_a_file_is_never_taken_for_a_scene(choice, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("room_list.txt", "e.toml", "wide.csv"):
        (tmp_path / name).write_text("kitchen,where we cook\nbedroom,where we sleep")
    with pytest.raises(UsageError, match=cause):
        choose_scenes(choice)
