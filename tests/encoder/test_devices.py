import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from whichroom.encoder.devices import CPU, DEVICES
from whichroom.encoder.image import ImageEncoder, shared_encoder, to_pixels
from whichroom.encoder.runtime import load_runtime
from whichroom.parallel import Batcher


def test_a_missing_device_is_an_error(run, tmp_path):
    missing = next(
        name
        for name, each in DEVICES.items()
        if each.provider not in load_runtime(CPU).get_available_providers()
    )
    assert DEVICES[missing].package in run("classify", tmp_path, "--device", missing, status=2).stderr


def test_the_gpus_graph_and_batching_on_the_cpu(tour):
    encoder = ImageEncoder(replace(DEVICES["cuda"], provider=CPU.provider))
    pictures = [to_pixels(image) for image in tour[::5]]
    with ThreadPoolExecutor(4) as pool:
        for pixels, encoding in zip(pictures, pool.map(encoder.encode, pictures), strict=True):
            assert (
                encoding.vector @ shared_encoder().encode(pixels).vector > 0.99
                and np.isfinite(encoding.tokens).all()
            )


def test_waiting_calls_share_a_batch_and_its_error():
    sizes, together = [], threading.Barrier(9)

    def double(items):
        sizes.append(len(items))
        time.sleep(0.1)
        return [2 * item for item in items]

    batcher = Batcher(double, 4)
    with ThreadPoolExecutor(9) as pool:
        assert list(pool.map(lambda item: (together.wait(), batcher(item))[1], range(9))) == list(
            range(0, 18, 2)
        )
    assert max(sizes) == 4
    with pytest.raises(TypeError):
        batcher(None)
