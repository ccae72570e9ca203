"""Open a graph in ONNX Runtime."""

import os
from pathlib import Path
from typing import Any


def open_session(graph: Path | bytes, threads: int) -> Any:
    # Recent builds report usage to Microsoft unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning workers would burn a robot's cores between frames.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
