"""The usual ways to run our encoder, and the paper's classifier. Each decodes its own photos."""

import numpy as np
import onnxruntime
import timm
import torch
from PIL import Image
from transformers import AutoImageProcessor, SiglipVisionModel

from whichroom.encoder.cache import cached
from whichroom.encoder.encoders import BASE, LARGE


def batches(paths, size):
    for start in range(0, len(paths), size):
        yield [Image.open(path).convert("RGB") for path in paths[start : start + size]]


def exported(name, model):
    """An ONNX Runtime session, with default options, on PyTorch's own export."""

    def export(target):
        example, axes = (torch.zeros(1, 3, 224, 224),), {"pixels": {0: "batch"}}
        torch.onnx.export(
            model, example, str(target), input_names=["pixels"], dynamic_axes=axes, dynamo=False
        )

    return onnxruntime.InferenceSession(cached(f"peers/{name}.onnx", export))


def siglip_of(encoder):
    """The model, and what prepares its pictures."""
    repository, revision = encoder.checkpoint.repository, encoder.checkpoint.revision
    processor = AutoImageProcessor.from_pretrained(repository, revision=revision)
    model = SiglipVisionModel.from_pretrained(repository, revision=revision).eval()
    return model, lambda images: processor(images=images, return_tensors="pt")["pixel_values"]


def peers():
    """name → function(paths, batch size)"""
    siglip, siglip_pixels = siglip_of(BASE)
    resnet = timm.create_model("resnet50.a1_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(resnet))

    def resnet_pixels(images):
        return torch.stack([transform(image) for image in images])

    def in_torch(model, prepare):
        return torch.inference_mode()(
            lambda paths, size: [model(prepare(each)) for each in batches(paths, size)]
        )

    def in_onnx(session, prepare):
        return lambda paths, size: [
            session.run(None, {"pixels": np.asarray(prepare(each))}) for each in batches(paths, size)
        ]

    return {
        "SigLIP 2, transformers": in_torch(siglip, siglip_pixels),
        "SigLIP 2, float32 ONNX export": in_onnx(exported("siglip", siglip), siglip_pixels),
        "SigLIP 2 large, transformers": in_torch(*siglip_of(LARGE)),
        "ResNet-50, PyTorch": in_torch(resnet, resnet_pixels),
        "ResNet-50, ONNX Runtime": in_onnx(exported("resnet50", resnet), resnet_pixels),
    }
