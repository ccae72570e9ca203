import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.recordings import jpeg
from tools.processes import served


@pytest.mark.parametrize("width", [1200, 375])
def test_photos_and_the_camera(width, require, data, tour, tmp_path):
    require(shutil.which("chromium"), "Chromium")
    (tmp_path / "camera.mjpeg").write_bytes(b"".join(map(jpeg, tour[10:])))
    camera = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={tmp_path}/camera.mjpeg",
    ]
    with served("--token", "sesame") as (url, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=camera)
        page, fetched, errors = browser.new_page(viewport={"width": width, "height": 900}), [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(url)
        page.fill("#token", "sesame")
        page.click("text=Unlock")
        page.select_option("#environment", "school")
        uploads = {"broken.jpg": b"words", "<i>hall.jpg": (data / "walks/corridor/0030.jpg").read_bytes()}
        page.set_input_files(
            "#files",
            [{"name": name, "mimeType": "image/jpeg", "buffer": each} for name, each in uploads.items()],
        )
        expect(page.locator("h2")).to_have_text(["corridor", "No answer"], timeout=30_000)
        expect(page.locator(".source").first).to_have_text("<i>hall.jpg")
        expect(page.locator(".box.door").first).to_contain_text("right")
        expect(page.locator(".ranking li")).to_have_count(5)
        page.select_option("#environment", "home")
        page.click("#camera")
        expect(page.locator("h2").first).to_have_text("bedroom", timeout=30_000)
        page.screenshot(path=tmp_path / f"page-{width}.png")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.click("#camera")
        expect(page.locator("video")).to_have_count(0)
    assert not errors and all(each.startswith((url, "blob:", "data:")) for each in fetched)
