"""Open a graph in ONNX Runtime."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from whichroom.encoder.devices import CPU, CUDA, TENSORRT, Device
from whichroom.errors import EncoderError, UsageError
from whichroom.parallel import usable_cores


def load_runtime(device: Device) -> Any:
    # Recent builds report usage to Microsoft unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    if device.provider not in onnxruntime.get_available_providers():
        raise UsageError(
            f"this ONNX Runtime has no {device.provider}; it needs {device.package} in its place"
        )
    return onnxruntime


def open_session(graph: Path | bytes, threads: int, device: Device = CPU) -> Any:
    onnxruntime = load_runtime(device)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning workers would burn a robot's cores between frames.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if device is CPU:
        return onnxruntime.InferenceSession(graph, options, [CPU.provider], enable_fallback=False)
    return _open_on_accelerator(onnxruntime, graph, options, device)


def _open_on_accelerator(onnxruntime: Any, graph: Path | bytes, options: Any, device: Device) -> Any:
    providers = [(device.provider, device.options)]
    if device.provider == TENSORRT:
        # What TensorRT cannot run goes to CUDA, not to the CPU.
        providers.append((CUDA, {}))
    if device.provider in (CUDA, TENSORRT):
        # This finds the CUDA libraries that pip installed. It prints, and results go to standard output.
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
    problem = f"{device.provider} is installed but could not start; check the device and its drivers"
    try:
        # Left alone, ONNX Runtime falls back to the CPU, both now and on a later error.
        session = onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
    except Exception as error:  # Its errors share no base class.
        raise EncoderError(f"{problem} ({error})") from error
    if session.get_providers()[0] != device.provider:
        raise EncoderError(problem)
    return session


class Sessions:
    """One graph, opened when first run. ONNX Runtime fixes a session's threads, so each count has its own."""

    def __init__(self, open_with_threads: Callable[[int], Any]) -> None:
        self._open = open_with_threads
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()

    def run(
        self, inputs: dict[str, Any], threads: int | None = None, outputs: list[str] | None = None
    ) -> list[Any]:
        """All cores by default, for the soonest answer. One picture a core gives the most per second."""
        threads = threads or usable_cores()
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = self._open(threads)
        return list(self._sessions[threads].run(outputs, inputs))
