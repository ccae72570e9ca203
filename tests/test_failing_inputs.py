"""The public inputs that each showed a fault. The other tests make their own of each kind."""

import pytest

# Each is a kitchen and then a bedroom.
RECORDINGS = [
    "frozen-stamps/conststamp",
    "h264-bag/ffmpegpkt",
    "h264-bag/h264comp",
    "one-camera-two-topics/oak",
    "one-camera-two-topics/twins",
    "orbbec-bag/mjpg.bag",
    "orbbec-bag/orbbec.bag",
    "protobuf-mcap/proto.mcap",
    "realsense-bag/realsense_new.bag",
    "rgbd-folder/replica",
    "upside-down/upside.mp4",
    "video-tag-not-utf8/handler.mov",
    "video-tag-not-utf8/latin1.avi",
]
# In each of these the bedroom is further along x.
MAPPED = [
    "frozen-stamps/conststamp",
    "no-storage-id/emptyid",
    "ros1-mcap/ros1.mcap",
    "split-ros1/split1",
    "two-robots-tf/tworobots",
    "zstd-alone/walk.mcap.zstd",
    "zstd-alone/zmsg.mcap",
    "rgbd-folder/tumrgbd --poses rgbd-folder/tumrgbd/groundtruth.txt",
    *(
        f"poses-nanoseconds/walk.mp4 --poses poses-nanoseconds/{name}"
        for name in ("ok.tum", "ns.tum", "euroc8.csv")
    ),
    *(
        f"poses/two.mp4 --poses poses/{name}.tum"
        for name in ("two", "ms", "mm", "zero", "uptime", "uptime600")
    ),
    "poses/two.mp4 --poses poses/reset.tum --resets join",
]


@pytest.fixture(autouse=True)
def among_them(data, monkeypatch):
    monkeypatch.chdir(data / "failing")


@pytest.mark.parametrize("source", RECORDINGS)
def test_recordings(source, run):
    result = run("watch", source, "-e", "home", "--segments", "--json")
    assert [stay["scene"] for stay in result.records] == ["kitchen", "bedroom"]
    assert "truncated" not in result.stderr and "damaged" not in result.stderr


@pytest.mark.parametrize("call", MAPPED)
def test_maps(call, run):
    result = run("map", *call.split(), "-e", "home", "--json")
    x = {room["scene"]: room["position"][0] for room in result.records}
    assert len(result.records) == 2 and 0.5 < x["kitchen"] < 4 < x["bedroom"] < 9
    assert "truncated" not in result.stderr


@pytest.mark.parametrize(("name", "option"), [("half", "--partial"), ("reset", "--resets")])
def test_refusals(name, option, run):
    assert (
        option in run("map", "poses/two.mp4", "--poses", f"poses/{name}.tum", "-e", "home", status=2).stderr
    )


def test_floors(run):
    rooms = run("map", "poses/floors.mp4", "--poses", "poses/floors3.tum", "-e", "home", "--json").records
    assert {room["scene"]: room["position"][2] for room in rooms} == {"kitchen": 0, "bedroom": 3}


def test_photos(run):
    results = run(
        "classify", "exif-mistyped", "jpeg-no-end-marker", "photo-200mp", "-e", "home", "--json"
    ).records
    assert [result["scene"] for result in results] == ["kitchen"] * 6
    assert "limit" in run("classify", "thin.png", status=1).stdout
