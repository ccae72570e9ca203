import pytest

from tests.recordings import START
from tests.sources.bags.samples import SHADES, TIMES, frames


@pytest.fixture
def assert_whole(caplog):
    def check(source, first=0, **options):
        read = frames(source, **options)
        assert [frame.time - START for frame in read] == pytest.approx(TIMES[first:], abs=1e-3)
        assert [frame.read().getpixel((9, 9))[0] for frame in read] == pytest.approx(SHADES[first:], abs=8)
        assert not caplog.text

    return check
