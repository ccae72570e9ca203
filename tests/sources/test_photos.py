import io
import os
import struct
import warnings
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from whichroom import PictureError
from whichroom.sources.photos.decoding import read_photo
from whichroom.sources.photos.folders import find_photos

pillow_heif.register_heif_opener()
COLOURS = np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [240, 240, 240]]], np.uint8)
ARRAY = COLOURS.repeat(32, axis=0).repeat(48, axis=1)
PICTURE = Image.fromarray(ARRAY)


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def distance(picture, expected=PICTURE, **options):
    return np.abs(
        np.asarray(read_photo(picture, **options).image, int) - np.asarray(expected.convert("RGB"))
    ).mean()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("JPEG", "RGB"),
        ("JPEG", "CMYK"),
        ("PNG", "RGBA"),
        ("WEBP", "RGB"),
        ("HEIF", "RGB"),
        ("TIFF", "CMYK"),
        ("GIF", "RGB"),
    ],
)
def test_formats(kind, mode):
    assert distance(saved(PICTURE.convert(mode), kind)) < 5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF"])
def test_exif_rotation(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert distance(saved(PICTURE.rotate(90, expand=True), kind, exif=exif.tobytes())) < 5


@pytest.mark.parametrize("gain", [257, 16])
def test_deep_grey(gain):
    grey = PICTURE.convert("L")
    assert distance(saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * gain), "PNG"), grey) < 2


def test_transparency_shows_white():
    assert distance(saved(Image.new("RGBA", (9, 9)), "PNG"), Image.new("RGB", (9, 9), "white")) == 0


def test_arrays():
    assert distance(ARRAY[..., ::-1], bgr=True) == distance(ARRAY / 255) == distance(ARRAY.astype(int)) == 0
    for bad in (ARRAY.transpose(2, 0, 1), ARRAY[:0], ARRAY * np.nan, ARRAY / 127.5 - 1, None):
        with pytest.raises(PictureError):
            read_photo(bad)


def test_a_phone_photo_is_reduced_while_decoding():
    assert read_photo(saved(Image.new("RGB", (8000, 6000)), "JPEG")).image.size == (1000, 750)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_the_pixel_limit_is_checked_on_the_header(side):
    png = saved(PICTURE, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(PictureError, match="limit"):
        read_photo(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF", "TIFF"]), st.floats(0, 0.5))
def test_a_truncated_file_is_a_picture_error(kind, share):
    whole = saved(PICTURE, kind)
    with pytest.raises(PictureError):
        read_photo(whole[: int(len(whole) * share)])


def test_folders_yield_photos_alone_in_natural_order(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("10.JPG", "2.png", "sub/photo.dat", "._2.png"):
        (tmp_path / name).write_bytes(saved(PICTURE, "JPEG"))
    for name in ("notes.txt", "broken.jpg"):
        (tmp_path / name).write_text("words")
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.jpg")
    found = [os.path.relpath(path, tmp_path) for path in find_photos([tmp_path])]
    assert found == ["2.png", "10.JPG", "broken.jpg", "sub/photo.dat"]


@pytest.mark.parametrize(
    "name", ["#recycle", "@Recycle", "$RECYCLE.BIN", "System Volume Information", "@eaDir"]
)
def test_bins_and_thumbnails_are_passed_over(name, tmp_path):
    (tmp_path / name).mkdir()
    PICTURE.save(tmp_path / name / "old.jpg")
    assert list(find_photos([tmp_path])) == []


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_mistyped_tag_costs_only_itself(kind):
    # The orientation, then the resolution as text, then the lens and GPS tables at offsets that do not exist.
    entries = [(0x0112, 3, 1, 6), (0x011A, 2, 3, 0x3237), (0x8769, 2, 2, 0x41), (0x8825, 4, 1, 9999)]
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries))
    exif += b"".join(struct.pack("<HHII", *entry) for entry in entries) + bytes(4)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert distance(saved(PICTURE.rotate(90, expand=True), kind, exif=exif)) < 5


@pytest.mark.parametrize(
    ("progressive", "trailer"), [(False, b""), (True, bytes(500)), (False, b"\xff\xd8 a trailer" * 50)]
)
def test_a_jpeg_needs_no_end_marker(progressive, trailer):
    assert distance(saved(PICTURE, "JPEG", progressive=progressive)[:-2] + trailer) < 5


def test_a_jpeg_that_is_cut_short_is_still_an_error():
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8))
    with pytest.raises(PictureError, match="cut short"):
        read_photo(saved(noise, "JPEG")[:-2000])


def test_200_megapixels_are_read_and_a_thread_of_pixels_is_not():
    pillows_limit = Image.MAX_IMAGE_PIXELS
    assert read_photo(saved(Image.new("L", (16320, 12240)), "JPEG")).image.size == (680, 510)
    assert pillows_limit == Image.MAX_IMAGE_PIXELS
    with pytest.raises(PictureError, match="a side"):
        read_photo(saved(Image.new("1", (1, 100_000)), "PNG"))


@pytest.mark.parametrize(
    ("array", "stray"),
    [
        (ARRAY / 255, 2.0),
        (ARRAY / 255, -0.5),
        (ARRAY.astype(float), 9999),
        (ARRAY.astype(np.uint16) * 16, 65535),
    ],
)
def test_one_stray_value_does_not_set_the_scale(array, stray):
    array = array.copy()
    array[0, 0] = stray
    assert distance(array) < 1


def test_a_panoramas_tags_give_its_angle():
    tags = {
        "ProjectionType": "equirectangular",
        "CroppedAreaImageWidthPixels": 50,
        "FullPanoWidthPixels": 100,
    }
    xmp = " ".join(f'GPano:{name}="{value}"' for name, value in tags.items()).encode()
    photo = read_photo(saved(PICTURE, "JPEG", xmp=xmp))
    assert (photo.field_of_view, photo.is_panorama) == (180, True)
