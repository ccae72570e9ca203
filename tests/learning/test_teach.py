import os
import shutil
import signal
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.recordings import write_video
from tools.data import ROOT, photos
from whichroom import ModelError, Recognizer, UsageError, WhichroomError, evaluate, explain, teach
from whichroom.arrays import unit
from whichroom.encoder.encoders import BASE
from whichroom.encoder.image import ImageRunner
from whichroom.formats import model_file
from whichroom.learning.fitting import fit_model, pipeline_of
from whichroom.learning.samples import Samples, encode_files
from whichroom.learning.splits import groups_of, held_out_folds
from whichroom.recognition.objects.reranking import hinge
from whichroom.recognition.scenes.space import scene_space
from whichroom.recognizer import engine_of
from whichroom.taxonomy.choices import choose_scenes
from whichroom.taxonomy.vocabulary import vocabulary

PLAN = {
    "Kitchen": ("home/train/kitchen", 12),
    "washroom": ("home/train/bathroom", 6),
    "Anna's office": ("home/train/home_office", 8),
}


@pytest.fixture
def folder(labelled, tmp_path):
    return labelled(tmp_path / "rooms", PLAN)


def said(recognizer, paths):
    return [result.scene for result in recognizer.classify_many(paths)]


@pytest.mark.parametrize("head", ["linear", "ecoc", "ecoc-regression"])
def test_teach_then_use(head, folder, labelled, run, tmp_path):
    [lesson] = run("teach", folder, "-o", model := tmp_path / "m", "--head", head, "--json").records
    assert lesson["pictures"] == {"Anna's office": 8, "kitchen": 12, "bathroom": 6} and lesson["after"] > 0.8
    assert model.stat().st_size < 200_000
    test = labelled(
        tmp_path / "test", {name: (source.replace("train", "test"), 5) for name, (source, _) in PLAN.items()}
    )
    [report] = run("evaluate", test, "--model", model, "--json").records
    assert report["answered_right"] > 0.8 and len(report["columns"]) == (0 if head == "linear" else 3)
    assert ("code for" in run("evaluate", test, "--model", model, "--details").stdout) == (head != "linear")
    assert said(Recognizer(model=model), photos("not-a-room")[2]) == ["unknown"]


def test_untaught_scenes_stay_candidates(folder, tmp_path):
    teach(folder, tmp_path / "plain")
    teach(folder, tmp_path / "home", environment="home")
    for recognizer in (Recognizer("home", model=tmp_path / "plain"), Recognizer(model=tmp_path / "home")):
        assert said(recognizer, photos("home/test/bedroom")[:6]) == ["bedroom"] * 6
    assert Recognizer(model=tmp_path / "plain", scenes="annas office,garage").scenes == [
        "Anna's office",
        "garage",
    ]


def test_two_rooms_of_one_kind(data, tmp_path):
    walks = {"lab 1": photos("walks/office")[:60], "lab 2": photos("walks/office")[150:210]}
    for name, frames in walks.items():
        (tmp_path / name).mkdir()
        for frame in frames[::6]:
            shutil.copyfile(frame, tmp_path / name / frame.name)
    teach(tmp_path, tmp_path / "m")
    for name, frames in walks.items():
        assert said(Recognizer("office", model=tmp_path / "m"), frames[2::6]).count(name) >= 8


def test_one_video_of_one_scene(data, tmp_path):
    (tmp_path / "galley two").mkdir()
    (tmp_path / "galley two/walk.MP4").symlink_to(data / "walks/kitchen.mp4")
    lesson = teach(tmp_path, tmp_path / "m")
    assert lesson.pictures["galley two"] > 50 and (lesson.held_out, lesson.after) == (0, None)
    with pytest.raises(UsageError, match="two scenes"):
        teach(tmp_path, tmp_path / "m", head="ecoc")


def test_lopsided_counts_do_not_starve_the_small_scene(labelled, tmp_path):
    plan = {"kitchen": ("home/train/kitchen", 50), "dining_room": ("home/train/dining_room", 1)}
    teach(labelled(tmp_path / "train", plan), tmp_path / "m")
    test = labelled(tmp_path / "test", {"dining_room": ("home/test/dining_room", 20)})
    before, after = (
        evaluate(Recognizer(scenes=list(plan), model=model), test).top1 for model in (None, tmp_path / "m")
    )
    assert after >= before - 0.051


def test_only_new_photos_are_encoded(folder, kitchen, tmp_path, monkeypatch):
    teach(folder, tmp_path / "m")
    (folder / "pantry").mkdir()
    (folder / "pantry/new.jpg").write_bytes(kitchen.read_bytes() + np.random.default_rng().bytes(16))
    calls, encode = [], ImageRunner.encode
    monkeypatch.setattr(ImageRunner, "encode", lambda *arguments: calls.append(1) or encode(*arguments))
    teach(folder, tmp_path / "m")
    assert len(calls) == 1


def test_bad_folders(folder, run, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no photos" in run("teach", tmp_path / "empty", "-o", tmp_path / "m", status=2).stderr
    (folder / "Kitchen/broken.jpg").write_text("words")
    assert (
        "broken.jpg" in run("teach", folder, "-o", tmp_path / "m", status=1).stderr
        and (tmp_path / "m").exists()
    )
    (folder / "attic").mkdir()
    (folder / "attic/broken.jpg").write_text("words")
    assert "attic" in run("teach", folder, "-o", tmp_path / "m", status=2).stderr


def test_bad_model_files(folder, tmp_path, monkeypatch):
    teach(folder, path := tmp_path / "m")
    whole, model = path.read_bytes(), model_file.load_model(path)
    for damaged in (b"", whole[:-9], whole[:-9] + bytes(9)[:8] + b"\1"):
        path.write_bytes(damaged)
        with pytest.raises(ModelError, match="damaged"):
            Recognizer(model=path)
    clip = replace(BASE, checkpoint=replace(BASE.checkpoint, repository="clip"))
    model_file.save_model(replace(model, encoder=clip), path)
    with pytest.raises(ModelError, match="encoder clip"):
        Recognizer(model=path)
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "VERSION", 99)
        model_file.save_model(model, path)
    with pytest.raises(ModelError, match="newer"):
        Recognizer(model=path)


def test_a_failed_write_keeps_the_old_model(folder, tmp_path, monkeypatch):
    teach(folder, path := tmp_path / "m")
    whole = path.read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(WhichroomError, match="No space"):
        teach(folder, path, head="ecoc")
    assert path.read_bytes() == whole and sorted(each.name for each in tmp_path.iterdir()) == ["m", "rooms"]


def test_a_models_own_table_reranks_once_unless_turned_off(folder, kitchen, tmp_path):
    teach(folder, path := tmp_path / "m")
    plain = Recognizer(model=path)
    table, setup = engine_of(plain).pipeline_at(None).word_vectors, engine_of(plain).setup
    model_file.save_model(replace(setup.model, words=setup.parser.words, word_vectors=table), path)
    default, on, off = (Recognizer(model=path, words="kettle", rerank=each) for each in (None, True, False))
    assert default.classify(kitchen) == on.classify(kitchen) and off.classify(kitchen) == plain.classify(
        kitchen
    )
    assert on.classify(kitchen).top[1].probability < off.classify(kitchen).top[1].probability
    assert explain(default, kitchen).reranked and not explain(off, kitchen).reranked


@pytest.mark.parametrize("telling", [True, False])
def test_a_table_is_trained_and_kept_only_if_objects_help(telling):
    """The pictures' vectors say nothing of their scenes. The objects in them may say everything."""
    draw, labels = np.random.default_rng(0), np.arange(400) % 2
    words = [vocabulary().words.index(word) for word in ("towel", "lamp")]
    objects = np.zeros((len(labels), len(vocabulary().words)), bool)
    objects[np.arange(len(labels)), np.take(words, labels)] = telling
    vectors = unit(scene_space(BASE).mean_image + draw.normal(0, 0.01, (len(labels), 768))).astype(np.float32)
    fit = fit_model(
        choose_scenes("kitchen,garage"),
        Samples(BASE, labels, np.arange(400), vectors, objects, labels, labels),
    )
    assert (fit.model.word_vectors is not None) == telling
    if telling:
        untrained = pipeline_of(fit.model).word_vectors
        top = np.tile([0, 1], (len(labels), 1))
        before, after = (
            hinge(table, objects, top, labels)[0] for table in (untrained, fit.model.word_vectors)
        )
        assert after < before


def test_the_figure_before_teaching_owes_nothing_to_the_photos(folder, labelled, tmp_path):
    assert teach(folder, tmp_path / "own").before is None
    swapped = {"kitchen": ("home/train/bedroom", 6), "bedroom": ("home/train/kitchen", 6)}
    assert teach(labelled(tmp_path / "swapped", swapped), tmp_path / "m").before == 0


def test_a_long_video_is_refused_unencoded_and_a_stop_is_prompt(tmp_path, monkeypatch):
    noise = [Image.frombytes("RGB", (16, 16), os.urandom(768)) for _ in range(200)]
    calls, encode = [], ImageRunner.encode

    def press_ctrl_c(*arguments):
        calls.append(1)
        if len(calls) == 3:
            os.kill(os.getpid(), signal.SIGINT)
        return encode(*arguments)

    monkeypatch.setenv("WHICHROOM_THREADS", "2")
    monkeypatch.setattr(ImageRunner, "encode", press_ctrl_c)
    with pytest.raises(UsageError, match="limit of 300 s"):
        encode_files(BASE, [[str(write_video(tmp_path / "long.mp4", noise, range(0, 400, 2)))]])
    assert not calls
    with pytest.raises(KeyboardInterrupt):
        encode_files(BASE, [[str(write_video(tmp_path / "short.mp4", noise, range(200)))]])
    assert len(calls) < 20


def test_a_version_1_model_still_opens():
    recognizer = Recognizer(model=ROOT / "tests/stored/version-1.model")
    for colour in ("red", "blue"):
        assert (
            recognizer.classify(np.full((64, 64, 3), [200, 0, 0] if colour == "red" else [0, 0, 200]))
            .top[0]
            .scene
            == colour
        )


def test_copies_share_a_group(kitchen, bedroom, tmp_path):
    samples, _ = encode_files(
        BASE, [[str(kitchen), str(bedroom), str(shutil.copyfile(kitchen, tmp_path / "copy.jpg"))]]
    )
    first, other, copy = groups_of(samples)
    assert first == copy != other


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=1))
def test_folds_keep_groups_whole_and_scenes_learnable(rows):
    labels, groups = np.array(rows).T
    folds = held_out_folds(labels, groups)
    assert np.max(np.sum(folds, axis=0)) <= 1
    for fold in folds:
        assert not set(groups[fold]) & set(groups[~fold]) and set(labels[~fold]) == set(labels)
