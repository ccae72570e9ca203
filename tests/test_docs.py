"""Runs every shell and Python example in the docs, in a folder with the files that they name."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.recordings import write_bag, write_video
from tools.data import ROOT
from tools.plans import write_grid
from whichroom.cli import COMMANDS
from whichroom.sources.grids.grid import FREE, Grid

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh" in page.read_text()], ids=lambda page: page.name
)
def test_examples(page, labelled, kitchen, tour, without_network, bare, tmp_path):
    labelled(
        tmp_path / "rooms", {name: (f"home/train/{name}", 6) for name in ("kitchen", "bedroom", "bathroom")}
    )
    shutil.copytree(tmp_path / "rooms/bedroom", tmp_path / "photos")
    shutil.copyfile(kitchen, tmp_path / "photo.jpg")
    write_video(tmp_path / "walk.mp4", tour, range(20))
    write_bag(tmp_path / "walk.bag", tour, "ros1")
    (tmp_path / "walk.tum").write_text("".join(f"{time} {time} 0 0 0 0 0 1\n" for time in range(20)))
    write_grid(Grid(np.full((60, 440), FREE, np.uint8), 0.05, (-1.0, -1.5, 0.0)), tmp_path / "grid.yaml")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, name, code in BLOCK.findall(page.read_text()):
        if name:
            (tmp_path / name).write_text(code)
        elif language in ("sh", "python") and not (bare and re.search("whichroom (finetune|cluster)", code)):
            # This suite is what the README's test command runs, in the environment that `uv run` makes.
            code = re.sub(r"uv run .*pytest.*|uv run ", "", code)
            command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
            prefix = without_network if re.search("whichroom (serve|cluster)", code) else []
            done = subprocess.run(
                [*prefix, *command], cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{code}\n{done.stderr}"


def test_links_lead_somewhere_and_every_command_is_in_the_reference():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    reference = (ROOT / "docs/reference.md").read_text()
    assert [command for command in COMMANDS if f"`{command}" not in reference] == []
