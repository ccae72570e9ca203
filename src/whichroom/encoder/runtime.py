"""Open a graph in ONNX Runtime."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from whichroom.parallel import usable_cores


def open_session(graph: Path | bytes, threads: int) -> Any:
    # Recent builds report usage to Microsoft unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning workers would burn a robot's cores between frames.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Sessions:
    """One graph, opened when first run. ONNX Runtime fixes a session's threads, so each count has its own."""

    def __init__(self, graph: Callable[[], Path | bytes]) -> None:
        self._graph = graph
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()

    def run(
        self, inputs: dict[str, Any], threads: int | None = None, outputs: list[str] | None = None
    ) -> list[Any]:
        """All cores by default, for the soonest answer. One picture a core gives the most per second."""
        threads = threads or usable_cores()
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = open_session(self._graph(), threads)
        return list(self._sessions[threads].run(outputs, inputs))
