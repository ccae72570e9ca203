import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from tests.recordings import write_video
from tools.data import pan, photos
from whichroom import Frame, Position, Source, Track, Tracker, UsageError, build_map, segments
from whichroom.arrays import unit
from whichroom.encoder.encoders import BASE
from whichroom.sources.video.decoding import video_frames
from whichroom.tracking.clock import Clock
from whichroom.tracking.evidence import Evidence
from whichroom.tracking.room_filter import RoomFilter


def follow(recognizer, images, fps, **options):
    tracker = Tracker(recognizer)
    return [tracker.update(image, index / fps, **options) for index, image in enumerate(images)]


def stays(tracks):
    return [scene for scene, _ in itertools.groupby(track.scene for track in tracks)]


@pytest.mark.parametrize("fps", [1, 30])
def test_a_change_is_followed_promptly_at_any_rate(home, kitchen, bedroom, fps):
    first, second = segments(follow(home, pan(kitchen, 4 * fps) + pan(bedroom, 4 * fps), fps))
    assert (first.scene, second.scene) == ("kitchen", "bedroom") and 4 <= second.start <= 6


def test_walls_blurs_and_glitches_change_nothing(home, kitchen, bedroom):
    wall, blur = (
        Image.new("RGB", (320, 240), "beige"),
        Image.open(bedroom).filter(ImageFilter.GaussianBlur(30)),
    )
    images = (
        [wall] * 10
        + pan(kitchen, 30)
        + [wall] * 100
        + [blur] * 100
        + pan(kitchen, 20)
        + [bedroom]
        + pan(kitchen, 20)
    )
    assert stays(follow(home, images, 10)) == ["unknown", "kitchen"]


def test_going_outside_is_unknown(home, kitchen):
    assert stays(follow(home, pan(kitchen, 6) + photos("not-a-room")[2:8], 1)) == ["kitchen", "unknown"]


def test_copies_are_one_witness_and_encoded_once(home, data):
    for path in photos("home/train/dining_room")[:5]:
        tracker, looks = Tracker(home), 0
        for second in range(20):
            track = tracker.update(path, second)
            looks += tracker.looked
        assert looks == 1 and (
            track.scene == "unknown" or track.confidence <= home.classify(path, objects=True).confidence + 0.1
        )


def test_a_robot_that_has_not_moved_has_not_changed_rooms(home, tour):
    assert stays(follow(home, tour, 2, position=(1, 2))) == ["kitchen"]
    tracker = Tracker(home)
    assert stays(
        tracker.update(image, step / 2, position=(step / 4, 0)) for step, image in enumerate(tour)
    ) == ["kitchen", "bedroom"]


def test_time_running_backwards_resets(home, kitchen):
    tracker = Tracker(home)
    assert tracker.update(kitchen, 50).scene == tracker.update(kitchen, 49.95).scene == "kitchen"
    assert tracker.update(Image.new("RGB", (9, 9)), 3).scene == "unknown"


def test_the_kitchen_walk(run, data):
    records = run("watch", data / "walks/kitchen.mp4", "-e", "home", "--json").records
    assert [record["frame"] for record in records] == list(range(1000)) and records[30]["time"] == 1
    assert records[0].keys() == {"frame", "time", "scene", "confidence"}
    assert np.mean([record["scene"] == "kitchen" for record in records]) >= 0.9


def test_encoding_ahead_gives_the_same_answers_and_outputs(home, tour, run, tmp_path):
    video = write_video(tmp_path / "tour.mp4", tour, np.arange(20) / 4)
    tracker = Tracker(home)
    assert list(Tracker(home).watch(video)) == [tracker.step(frame) for frame in video_frames(str(video))]
    outputs = ["--video", tmp_path / "out.mp4", "--timeline", tmp_path / "out.png"]
    first, second = run("watch", video, "-e", "home", "--segments", "--json", *outputs).records
    assert (first["scene"], second["scene"], first["end"], second["end"]) == (
        "kitchen",
        "bedroom",
        second["start"],
        4.75,
    )
    assert [frame.time for frame in video_frames(str(tmp_path / "out.mp4"))] == pytest.approx(
        np.arange(20) / 4
    )
    assert Image.open(tmp_path / "out.png").width > 500


@pytest.mark.parametrize("live", [False, True])
def test_a_users_own_source_may_reuse_its_buffer(live, home, tour):
    def frames(buffer):
        for second, image in enumerate(tour):
            buffer[:] = np.asarray(image)[..., ::-1]
            yield Frame.of(buffer, second, position=Position(second, 0, frame="map"), bgr=True)

    tracks = list(Tracker(home).watch(Source(frames(np.zeros((240, 320, 3), np.uint8)), live)))
    assert stays(tracks) == ["kitchen", "bedroom"] and build_map(tracks).frame == "map"
    with pytest.raises(UsageError, match="no options"):
        Tracker(home).watch(Source([]), fps=2)


@given(st.integers(0, 2**32), st.integers(1, 6))
def test_the_ranking_is_a_distribution_led_by_the_answer(seed, count):
    draw, room_filter = np.random.default_rng(seed), RoomFilter(list("abcdef"[:count]), BASE.thresholds)
    for time in range(12):
        room_filter.look(
            Evidence(
                draw.dirichlet([0.1] * count),
                draw.random(),
                15 * draw.random(),
                draw.random(),
                unit(draw.normal(size=3)),
            ),
            time,
        )
        room_filter.advance(draw.exponential())
        ranking = room_filter.ranking()
        assert ranking[0] == room_filter.answer() and len(dict(ranking)) == count + 1
        assert sum(dict(ranking).values()) == pytest.approx(1) and min(dict(ranking).values()) >= 0


@given(st.lists(st.sampled_from("ab"), min_size=1))
def test_segments_tile_the_time(scenes):
    found = list(segments(Track(index, index, scene, 0.5) for index, scene in enumerate(scenes)))
    assert (found[0].start, found[-1].end) == (0, len(scenes) - 1)
    assert all(one.end == two.start and one.scene != two.scene for one, two in itertools.pairwise(found))


def test_time_is_never_negative(home, kitchen):
    tracker = Tracker(home)
    times = [tracker.update(kitchen, stamp).time for stamp in (50, 51, 3, 4, 3.9)]
    assert times == [0, 1, 2, 3, 3]


@given(st.lists(st.sampled_from([0, 0.1, 0.5, 7, 1.7e9]), min_size=1))
def test_the_clock_only_goes_forward(stamps):
    ticks = list(map(Clock().tick, stamps))
    for before, after in itertools.pairwise(ticks):
        assert after.time >= before.time - 1e-6 and after.pace >= before.pace - 1e-6 and after.seconds >= 0


@pytest.mark.parametrize(
    "call",
    [
        lambda step: {"time": 0},
        lambda step: {"time": step / 2, "position": (np.nan, 0)},
        lambda step: {"time": step / 2, "position": np.zeros(3, np.float32)},
        lambda step: {"time": step, "position": (1, 2)},
    ],
)
def test_a_dead_clock_or_odometer_does_not_freeze_the_answer(call, home, tour):
    tracker = Tracker(home)
    assert stays(tracker.update(image, **call(step)) for step, image in enumerate(tour)) == [
        "kitchen",
        "bedroom",
    ]


@pytest.mark.parametrize(("seconds", "metres", "steps"), [(600, 0, 60), (20, 20, 20), (600, 0, 1)])
def test_belief_fades_in_the_dark(seconds, metres, steps, home, tour):
    tracker = Tracker(home)
    for step in range(3):
        sure = tracker.update(tour[step], step, position=(0, 1))
    for share in np.arange(1, steps + 1) / steps:
        track = tracker.update(Image.new("RGB", (9, 9)), 2 + share * seconds, position=(share * metres, 1))
    assert (sure.scene, track.scene) == ("kitchen", "unknown")


def test_a_still_camera_keeps_its_room(home, kitchen):
    assert stays(follow(home, [kitchen] * 5, fps=1 / 300)) == ["kitchen"]
