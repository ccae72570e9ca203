import json

import pytest
from PIL import Image

from whichroom import Fix, Recognizer, Tracker, UsageError
from whichroom.taxonomy.sites import Sites

METRE = 1 / 111_320


def point(latitude, longitude, **properties):
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": {"type": "Point", "coordinates": [longitude, latitude]},
    }


def square(latitude, longitude, half, **properties):
    ring = [
        [longitude + x * half, latitude + y * half] for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    ]
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": {"type": "Polygon", "coordinates": [ring]},
    }


def write(folder, *features):
    (folder / "sites.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return folder / "sites.geojson"


def at(path, *fix):
    return {
        environment.id: round(weight, 1)
        for environment, weight in Sites.read(path).environments_at(Fix(*fix)).items()
    }


def test_the_fix_error_widens_the_search(tmp_path):
    path = write(tmp_path, point(60, 10, Environment="Home", radius="30 m"), point(1, 1, highway="stop"))
    assert at(path, 60, 10 + 2 * 25 * METRE, 1) == {"home": 1}
    assert at(path, 60, 10 + 2 * 80 * METRE, 5) == {}
    assert at(path, 60, 10 + 2 * 80 * METRE, 50) == {"home": 0.6}


def test_the_inner_site_wins_and_neighbours_share(tmp_path):
    airport = square(10, 20, 0.02, aeroway="aerodrome")
    hotel = square(10, 20, 0.001, building="office", tourism="hotel")
    school = square(10 + 0.002, 20, 0.001, tags={"amenity": "school"})
    path = write(tmp_path, airport, hotel, school)
    assert at(path, 10, 20) == {"hotel": 1}
    assert at(path, 10.01, 20) == {"airport": 1}
    assert at(path, 10.001 - 20 * METRE, 20) == {"hotel": 1, "school": 0.6}


@pytest.mark.parametrize(
    ("feature", "cause"),
    [
        (point(0, 1, environment="hom"), "feature 1.*home"),
        (point(151, -33, environment="home"), "longitude, latitude"),
        (point(0, 1, environment="home", radius=-4), "radius"),
        (point(0, 1, name="x"), "no feature"),
    ],
)
def test_bad_sites(feature, cause, tmp_path):
    with pytest.raises(UsageError, match=cause):
        Sites.read(write(tmp_path, feature))


def test_a_photo_brings_its_own_position(kitchen, tmp_path, run):
    sites = write(tmp_path, point(-33.5, -70.25, tourism="hotel"), point(-1, 1, building="office"))
    exif = Image.Exif()
    exif[0x8825] = {1: "S", 2: (33.0, 30.0, 0.0), 3: "W", 4: (70.0, 15.0, 0.0)}
    Image.open(kitchen).save(tmp_path / "tagged.jpg", exif=exif)
    recognizer = Recognizer(sites=sites)
    assert recognizer.classify(tmp_path / "tagged.jpg").environment == "hotel"
    assert recognizer.classify(kitchen).environment == "home"
    [record] = run("classify", tmp_path / "tagged.jpg", "--sites", sites, "--gps", "-1,1", "--json").records
    assert record["environment"] == "office"
    assert "No site" in run("scenes", "--sites", sites, "--gps", "5,5").stderr


@pytest.mark.parametrize(
    "tenant",
    [
        point(10, 20, shop="kiosk"),
        point(10, 20, office="insurance"),
        square(10, 20, 3 * METRE, shop="florist"),
        point(10 + 60 * METRE, 20, shop="bakery"),
    ],
)
def test_a_shop_does_not_take_over_a_hospital(tenant, tmp_path):
    path = write(tmp_path, square(10, 20, 45 * METRE, amenity="hospital"), tenant, point(1, 1, shop="toys"))
    assert at(path, 10, 20, 5) == at(path, 10 + 25 * METRE, 20, 5) == {"hospital": 1}
    assert at(path, 1, 1) == {"mall": 1}


def test_a_fix_given_with_the_call_comes_first(kitchen, tmp_path):
    sites = write(tmp_path, point(1, 1, environment="hotel"), point(2, 2, environment="office"))
    recognizer = Recognizer(sites=sites, gps="1,1")
    tracker = Tracker(recognizer)
    tracker.update(kitchen, 0, gps="2,2")
    tracker.update(kitchen, 1)
    assert recognizer.classify(kitchen, gps="2,2").environment == tracker.environment == "office"
    assert tracker.last_result().environment == "office"
