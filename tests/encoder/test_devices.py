import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from whichroom import EncoderError, UsageError
from whichroom.encoder.devices import CPU, CUDA, DEVICES, TENSORRT
from whichroom.encoder.encoders import BASE, LARGE
from whichroom.encoder.image import ImageRunner, shared_runner, to_pixels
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
    encoder = ImageRunner(BASE, replace(DEVICES["cuda"], provider=CPU.provider))
    pictures = [to_pixels(image, BASE.side) for image in tour[::5]]
    with ThreadPoolExecutor(4) as pool:
        for pixels, encoding in zip(pictures, pool.map(encoder.encode, pictures), strict=True):
            assert (
                encoding.vector @ shared_runner(BASE).encode(pixels).vector > 0.99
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


def test_tensorrt_is_opened_with_a_cache_and_cuda_and_no_fallback(monkeypatch, capsys, tmp_path):
    """No GPU is at hand, so this checks only what ONNX Runtime is asked for."""
    monkeypatch.setenv("WHICHROOM_CACHE", str(tmp_path))
    runtime, asked = load_runtime(CPU), {}

    def fail(graph, options, providers, **more):
        asked.update(dict(providers), **more)
        raise RuntimeError("no driver")

    monkeypatch.setattr(runtime, "get_available_providers", lambda: [TENSORRT])
    monkeypatch.setattr(runtime, "preload_dlls", lambda: print("preloaded"))
    monkeypatch.setattr(runtime, "InferenceSession", fail)
    with pytest.raises(EncoderError, match="no driver"):
        ImageRunner(LARGE, DEVICES["tensorrt"], {"vision-float16": b"graph"}).encode(np.zeros((256, 256, 3)))
    assert list(asked) == [TENSORRT, CUDA, "enable_fallback"] and not asked["enable_fallback"]
    assert asked[TENSORRT]["trt_engine_cache_path"].startswith(str(tmp_path))
    assert asked[TENSORRT]["trt_profile_max_shapes"] == "tiles:32x256x768,places:256"
    assert capsys.readouterr() == ("", "preloaded\n")


def test_an_accelerators_graph_travels_with_the_others(monkeypatch, tmp_path):
    device = replace(DEVICES["cuda"], provider=CPU.provider)
    graphs = ImageRunner(BASE, device).export()
    monkeypatch.setenv("WHICHROOM_CACHE", str(tmp_path))
    assert ImageRunner(BASE, device, graphs).encode(np.zeros((224, 224, 3), np.uint8)).vector.shape == (768,)
    assert graphs.keys() == {"vision", "patch", "vision-float16"} and not list(tmp_path.iterdir())


def test_the_thread_count_can_be_set(monkeypatch):
    monkeypatch.setenv("WHICHROOM_THREADS", "1")
    assert ImageRunner(BASE).workers == 1
    monkeypatch.setenv("WHICHROOM_THREADS", "many")
    with pytest.raises(UsageError, match="WHICHROOM_THREADS"):
        ImageRunner(BASE).workers  # noqa: B018
