"""Draw a room, and take the README's picture of the page showing it."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tools.data import ROOT
from tools.processes import served


def main():
    with served() as (url, _), sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 800, "height": 560})
        page.goto((ROOT / "tools/room.svg").as_uri())
        page.screenshot(path=(room := Path(folder, "drawing.png")))
        page.set_viewport_size({"width": 1060, "height": 474})
        page.goto(url)
        page.select_option("#environment", "home")
        page.set_input_files("#files", room)
        page.wait_for_selector(".ranking li")
        page.screenshot(path=ROOT / "docs/page.png")


if __name__ == "__main__":
    main()
