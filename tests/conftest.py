import json
import os
import shutil
import signal
import subprocess

import pytest
from click.testing import CliRunner
from hypothesis import settings
from PIL import Image

from tools.data import DATA, pan, photos
from tools.processes import LOOPBACK_ONLY
from whichroom import Recognizer
from whichroom.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would every process that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These need an extra, a browser or a reference library, or make their own install.
NOT_IN_A_BARE_INSTALL = {"cluster", "finetune", "towers", "node", "navigation", "page", "install"}
# These take minutes to measure answers. The docs' examples run the same features.
NOT_IN_A_BARE_INSTALL |= {"hard_pictures", "recognizer", "tracker", "teach", "clean", "objects_and_doors"}
NOT_IN_A_BARE_INSTALL |= {"houses"}


def pytest_addoption(parser):
    parser.addoption("--bare", action="store_true", help="Only the default install is present. See .ci/bare.")


def pytest_ignore_collect(collection_path, config):
    name = collection_path.name.removeprefix("test_").removesuffix(".py")
    is_left_out = collection_path.is_file() and name in NOT_IN_A_BARE_INSTALL
    # False would overrule pytest's own reasons to ignore a path.
    return True if config.getoption("bare") and is_left_out else None


@pytest.fixture(scope="session")
def bare(request):
    return request.config.getoption("bare")


@pytest.fixture(scope="session")
def require():
    """Skip without something that the machine may lack, but fail for it in CI."""

    def require(available, what):
        if not available:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")

    return require


@pytest.fixture(scope="session")
def data(require):
    require(DATA.is_dir(), f"the public photos in {DATA}")
    return DATA


@pytest.fixture(scope="session")
def kitchen(data):
    return photos("home/train/kitchen")[1]


@pytest.fixture(scope="session")
def bedroom(data):
    return photos("home/train/bedroom")[0]


@pytest.fixture(scope="session")
def home():
    return Recognizer("home")


@pytest.fixture(scope="session")
def labelled(data):
    """Copy photos into `folder`: {subfolder: (source folder, count)}."""

    def labelled(folder, plan):
        for name, (source, count) in plan.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            for path in photos(source)[:count]:
                shutil.copyfile(path, folder / name / path.name)
        return folder

    return labelled


@pytest.fixture(scope="session")
def run():
    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        if "--json" in arguments:
            result.records = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture(scope="session")
def without_network(require, home):
    works = shutil.which("unshare") and subprocess.run([*LOOPBACK_ONLY, "true"]).returncode == 0
    require(works, "unshare and ip, for a network namespace")
    # The encoder cannot be downloaded from in there.
    home.classify(Image.new("RGB", (64, 64)), objects=True)
    return LOOPBACK_ONLY


@pytest.fixture(scope="session")
def tour(kitchen, bedroom):
    """Ten views of a kitchen, then ten of a bedroom."""
    return pan(kitchen, 10) + pan(bedroom, 10)
