import pytest

from tests.recordings import START, Recorder, drive, write_bag
from tests.sources.bags.samples import KINDS, NOISE, PICTURES, TIMES, frames, only_file


@pytest.mark.parametrize("kind", KINDS)
def test_a_truncated_bag_gives_what_it_has(kind, tmp_path, caplog):
    file = only_file(bag := write_bag(tmp_path / "a.bag", NOISE, kind))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    rescued = frames(bag)
    assert 8 < len(rescued) < 20 and rescued[3].read().tobytes() == NOISE[3].tobytes()
    assert "truncated" in caplog.text


@pytest.mark.parametrize("kind", KINDS)
def test_a_bad_message_costs_only_itself(kind, tmp_path, caplog):
    recorder = drive(PICTURES, kind)
    for index in (1, 6):
        *about, data = recorder.records[index]
        recorder.records[index] = (*about, data[:30])
    read = frames(recorder.write(tmp_path / "a.bag"))
    assert len(read) == len(PICTURES) - 1 and read[-1].position.x == TIMES[-1]
    assert "2 damaged" in caplog.text and "truncated" not in caplog.text


def test_a_bad_chunk_costs_only_itself(tmp_path, caplog):
    bag = drive(NOISE, "ros1").write(tmp_path / "a.bag", "BZ2")
    with bag.open("r+b") as file:
        file.seek(bag.stat().st_size // 3)
        file.write(bytes(100))
    times = [frame.time - START for frame in frames(bag)]
    assert (
        12 < len(times) < 20 and times[-1] == 9.5 and times == sorted(set(times)) and "damaged" in caplog.text
    )


@pytest.mark.parametrize(
    "stamp",
    [lambda time: 0, lambda time: -START, lambda time: min(time, 1), lambda time: time + 1e6 * (time > 2)],
)
def test_stamps_that_freeze_or_leap_give_way_to_the_time_of_recording(stamp, assert_whole, tmp_path):
    recorder = Recorder("SQLITE3")
    for time, image in zip(TIMES, PICTURES, strict=True):
        recorder.image("/camera", time, image, stamp=stamp(time))
    assert_whole(recorder.write(tmp_path / "bag"))
