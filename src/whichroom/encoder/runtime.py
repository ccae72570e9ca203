"""Open a graph in ONNX Runtime."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from whichroom.encoder.devices import CPU, Device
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
    session = onnxruntime.InferenceSession(graph, options, [(device.provider, device.options)])
    # Left alone, ONNX Runtime falls back to the CPU, both now and on a later error.
    session.disable_fallback()
    if session.get_providers()[0] != device.provider:
        raise EncoderError(
            f"{device.provider} is installed but could not start; check the device and its drivers"
        )
    return session


class Sessions:
    """One graph, opened when first run. ONNX Runtime fixes a session's threads, so each count has its own."""

    def __init__(self, graph: Callable[[], Path | bytes], device: Device = CPU) -> None:
        self._graph, self._device = graph, device
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()

    def run(
        self, inputs: dict[str, Any], threads: int | None = None, outputs: list[str] | None = None
    ) -> list[Any]:
        """All cores by default, for the soonest answer. One picture a core gives the most per second."""
        threads = (threads if self._device is CPU else None) or usable_cores()
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = open_session(self._graph(), threads, self._device)
        return list(self._sessions[threads].run(outputs, inputs))
