"""The paper's two stages, with a checkpoint after the first and after each epoch of the second."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from whichroom.arrays import Flags, Floats, Integers
from whichroom.encoder.image import to_pixels
from whichroom.learning.cnn.networks import Classifiers, pretrained
from whichroom.learning.recipe import Recipe
from whichroom.parallel import ordered_map, usable_cores
from whichroom.progress import Progress
from whichroom.sources.photos.decoding import read_photo
from whichroom.storage import replacing

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self, recipe: Recipe, classes: int, code: Flags | None, progress: Progress) -> None:
        self._recipe = recipe
        self._progress = progress
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._code = None if code is None else torch.tensor(code, dtype=torch.float32, device=self._device)
        backbone = pretrained(recipe.architecture)
        torch.manual_seed(0)
        shape = (1, classes) if code is None else (code.shape[1], 1)
        # Always in eval mode: batch norms keep ImageNet's statistics, which small batches would spoil.
        self.classifiers = Classifiers(backbone, recipe, *shape).to(self._device).eval()
        self._trained = {
            name: each for name, each in self.classifiers.named_parameters() if each.requires_grad
        }
        self._sgd = torch.optim.SGD(self._trained.values(), lr=1e-4, momentum=0.9)

    def train(self, paths: list[str], labels: Integers, checkpoint: Path, run_id: str) -> None:
        # Left alone, PyTorch takes every core of the host, whatever the container's quota.
        torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
        targets = torch.tensor(labels, device=self._device)
        done = self._resume(checkpoint, run_id)
        if done is None:
            log.info("Stage 1: the new layers, on %s", self._device)
            self._train_heads(paths, targets)
            done = 0
            self._save(checkpoint, run_id, done)
        for epoch in range(done, self._recipe.epochs):
            log.info("Stage 2: epoch %d of %d", epoch + 1, self._recipe.epochs)
            for rows, pixels in self._batches(paths, self._shuffled(len(paths), epoch)):
                self._step(pixels, targets[rows])
            self._save(checkpoint, run_id, epoch + 1)

    @torch.no_grad()
    def predict(self, paths: list[str]) -> Floats:
        with self._precision():
            batches = [
                self.classifiers(pixels) for _, pixels in self._batches(paths, torch.arange(len(paths)))
            ]
        return torch.cat(batches).float().cpu().numpy()

    def _train_heads(self, paths: list[str], targets: Tensor) -> None:
        """The backbone is fixed and there is no augmentation, so each photo goes through it once."""
        net = self.classifiers
        with torch.no_grad(), self._precision():
            batches = self._batches(paths, torch.arange(len(paths)))
            features = torch.cat([net.tails[0](net.trunk(pixels)).float() for _, pixels in batches])
        for column, head in enumerate(net.heads):
            adam = torch.optim.Adam(head.parameters(), lr=1e-3, fused=True)
            for epoch in range(self._recipe.head_epochs):
                for rows in self._shuffled(len(paths), epoch).split(self._recipe.batch):
                    adam.zero_grad()
                    self._loss(head(features[rows]), targets[rows], column).backward()
                    adam.step()

    def _step(self, pixels: Tensor, targets: Tensor) -> None:
        net = self.classifiers
        self._sgd.zero_grad()
        with self._precision():
            shared = net.trunk(pixels)
        for column, (tail, head) in enumerate(zip(net.tails, net.heads, strict=True)):
            with self._precision():
                logits = head(tail(shared))
            self._loss(logits.float(), targets, column).backward()
        self._sgd.step()

    def _loss(self, logits: Tensor, targets: Tensor, column: int) -> Any:
        if self._code is None:
            return cross_entropy(logits, targets)
        return binary_cross_entropy_with_logits(logits[:, 0], self._code[targets, column])

    def _precision(self) -> AbstractContextManager[Any]:
        return torch.autocast(self._device.type, torch.bfloat16, enabled=self._recipe.bfloat16)

    @staticmethod
    def _shuffled(count: int, epoch: int) -> Tensor:
        return torch.randperm(count, generator=torch.Generator().manual_seed(epoch))

    def _batches(self, paths: list[str], order: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        def load(rows: Tensor) -> tuple[Tensor, Tensor]:
            pixels = np.stack(
                [to_pixels(read_photo(paths[row]).image, self._recipe.side) for row in rows.tolist()]
            )
            return rows, torch.from_numpy(pixels).to(self._device)

        batches = list(order.split(self._recipe.batch))
        yield from self._progress(ordered_map(load, batches, usable_cores()), total=len(batches))

    def _save(self, checkpoint: Path, run_id: str, epochs: int) -> None:
        tensors: dict[str, Tensor] = dict(self._trained)
        for name, parameter in self._trained.items():
            if (momentum := self._sgd.state[parameter].get("momentum_buffer")) is not None:
                tensors[f"momentum.{name}"] = momentum
        with replacing(checkpoint) as partial:
            save_file(
                {name: each.detach().contiguous() for name, each in tensors.items()},
                partial,
                {"run": run_id, "epochs": str(epochs)},
            )

    def _resume(self, checkpoint: Path, run_id: str) -> int | None:
        if not checkpoint.exists():
            return None
        try:
            with safe_open(checkpoint, "pt") as file:
                saved = file.metadata() or {}
        except SafetensorError:
            saved = {}
        if saved.get("run") != run_id:
            log.warning("%s is damaged, or from other photos or settings; starting again", checkpoint)
            return None
        tensors = load_file(checkpoint, device=str(self._device))
        for name, parameter in self._trained.items():
            parameter.data.copy_(tensors[name])
            if f"momentum.{name}" in tensors:
                self._sgd.state[parameter]["momentum_buffer"] = tensors[f"momentum.{name}"].clone()
        log.info("Resuming after %s epochs of stage 2", saved["epochs"])
        return int(saved["epochs"])
