import numpy as np
import pytest
from PIL import Image

from tests.mapping.flat import flat_grid, write_flat
from tests.recordings import QUARTER_TURN, Recorder, drive
from whichroom import WhichroomError
from whichroom.sources.grids.grid import FREE, OCCUPIED, UNSEEN
from whichroom.sources.grids.opening import open_grid
from whichroom.sources.opening import open_source

FIELDS = "image: a.png\nresolution: 0.05\norigin: [1, 2, 0]\n"
STATES = [[FREE, UNSEEN, OCCUPIED]]


def read(folder, text, pixels=((254, 205, 0),), kind=np.uint8):
    Image.fromarray(np.array(pixels, kind)).save(folder / "a.png")
    (folder / "a.yaml").write_bytes(text.encode())
    return open_grid(folder / "a.yaml")[0]


def test_the_pictures_top_row_is_the_highest(tmp_path):
    assert open_grid(write_flat(tmp_path))[0] == flat_grid()


@pytest.mark.parametrize(
    ("more", "pixels"),
    [
        ("", [254, 205, 0]),
        ("free_thresh: 0.25", [254, 205, 0]),
        ("negate: true", [0, 100, 255]),
        ("mode: raw", [0, 255, 100]),
        ("mode: Scale", [(255, 255), (255, 0), (0, 255)]),
        ("", [(250, 255, 255), (205, 205, 205), (20, 0, 0)]),
    ],
)
def test_modes(more, pixels, tmp_path):
    assert read(tmp_path, FIELDS + more, [pixels]).cells.tolist() == STATES


def test_a_map_that_was_copied_from_its_robot(tmp_path):
    assert read(tmp_path, FIELDS.replace("a.png", "/robot/maps/a.png")).cells.tolist() == STATES


def test_sixteen_bits(tmp_path):
    assert read(tmp_path, FIELDS, [[65535, 205 * 257, 0]], np.uint16).cells.tolist() == STATES


def test_a_file_as_people_type_it(tmp_path):
    lines = ["\ufeff# mine", "", "Image: .\\a.png", "RESOLUTION:\t5e-2  ", "origin:", "- 1", "- 2.", "- -0"]
    text = "\r\n".join([*lines, "negate: False"])
    assert read(tmp_path, text) == read(tmp_path, FIELDS)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("a.png", "b.png", "b.png, the picture of"),
        ("a.png", "a.yaml", "the picture of"),
        ("0.05", "0,05", "point for decimals"),
        ("0.05", "5", "resolution"),
        ("0.05", "nan", "resolution"),
        ("2, 0]", "2]", "origin"),
        ("2, 0]", "nan, 0]", "origin"),
        ("0]", "0]\nmode: binary", "mode"),
        ("0]", "0]\nfree_thresh: 25", "between 0 and 1"),
        ("[1", "[" * 5000, "not a map_server"),
        (FIELDS, "", "no `image`"),
    ],
)
def test_bad_files_name_their_cause(old, new, cause, tmp_path):
    with pytest.raises(WhichroomError, match=cause):
        read(tmp_path, FIELDS.replace(old, new))


def test_a_huge_picture_is_refused_unread(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 9000 9000 255 ")
    with pytest.raises(WhichroomError, match="50,000,000 cells"):
        read(tmp_path, FIELDS.replace("a.png", "a.pgm"))


@pytest.mark.parametrize("kind", ["ros1", "MCAP"])
def test_a_bags_last_map_and_not_its_costmap(kind, tmp_path):
    bag = Recorder(kind)
    bag.grid("/map", 0, flat_grid(open_plan=True))
    bag.grid("/map", 1, last := flat_grid(origin=(1.0, 2.0, 0.0)))
    bag.grid("/global_costmap/costmap", 2, flat_grid())
    assert open_grid(bag.write(tmp_path / "a.bag"))[0] == last


@pytest.mark.parametrize("kind", ["ros1", "SQLITE3"])
def test_a_bags_camera_has_its_mounting_and_field_of_view(kind, tmp_path):
    bag = Recorder(kind)
    bag.link("/tf_static", 0, "base_link", "mast", 0.25, QUARTER_TURN)
    bag.link("/tf_static", 0, "mast", "camera", 0.5)
    bag.camera_info("/front/camera_info", 0, width=640, focal_length=320)
    bag.camera_info("/rear/camera_info", 0, width=640, focal_length=100)
    bag.odometry("/odom", 0, 3)
    bag.image("/front/image_raw", 1, Image.new("RGB", (8, 8)))
    [frame] = open_source(bag.write(tmp_path / "a.bag")).frames
    assert frame.mounting.point == pytest.approx((0.25, 0.5, 0)) and frame.position.x == 3
    assert frame.mounting.orientation == pytest.approx(QUARTER_TURN) and frame.field_of_view == pytest.approx(
        90
    )


def test_a_bags_map_is_left_out_if_tf_does_not_lead_to_it(run, tour, tmp_path):
    bag = drive(tour, "MCAP")
    bag.grid("/map", 0, flat_grid())
    result = run("map", bag.write(tmp_path / "bag"), "-e", "home", "--json")
    assert "grid is left out" in result.stderr and {room["frame"] for room in result.records} == {"odom"}
