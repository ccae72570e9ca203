"""The processors that the encoder can run on."""

from dataclasses import dataclass, field

from whichroom.errors import UsageError

GPU_BATCH = 32
CUDA = "CUDAExecutionProvider"
TENSORRT = "TensorrtExecutionProvider"


@dataclass(frozen=True, eq=False)
class Device:
    provider: str
    package: str
    """The build of ONNX Runtime that has the provider."""
    precision: str
    batch: int = 1
    options: dict[str, str] = field(default_factory=dict)


CPU = Device("CPUExecutionProvider", "onnxruntime", "int8")
DEVICES = {
    "cpu": CPU,
    "cuda": Device(CUDA, "onnxruntime-gpu", "float16", GPU_BATCH),
    "tensorrt": Device(
        TENSORRT,
        "onnxruntime-gpu",
        "float16",
        GPU_BATCH,
        {"trt_fp16_enable": "True", "trt_layer_norm_fp32_fallback": "True"},
    ),
    "coreml": Device(
        "CoreMLExecutionProvider", "onnxruntime on macOS", "float16", options={"ModelFormat": "MLProgram"}
    ),
    "openvino": Device("OpenVINOExecutionProvider", "onnxruntime-openvino", "float32"),
}


def choose_device(name: str) -> Device:
    if name.lower() not in DEVICES:
        raise UsageError(f"no device {name!r}; the devices are {', '.join(DEVICES)}")
    return DEVICES[name.lower()]
