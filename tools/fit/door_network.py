"""The network that `DoorFinder.propose` runs, and its training."""

import numpy as np
import torch
from torch import nn
from torchvision.ops import generalized_box_iou_loss

from whichroom.recognition.objects.doors import DILATIONS, cell_centres

CHANNELS = 48
EPOCHS = 14
BATCH = 16
DROPOUT = 0.15
# Each patch gives 2×2 cells, and each cell a score, two offsets and two sizes.
CELLS_PER_PATCH = 4
OUTPUTS_PER_CELL = 5
# Few cells hold a door, so the scores start low.
FIRST_LOGIT = -4


def targets(doors, grid):
    """How central each cell is in its door, and that door."""
    centres = torch.tensor(cell_centres(grid), dtype=torch.float32)
    central = torch.zeros(len(centres))
    assigned = torch.zeros(len(centres), 4)
    for door in torch.tensor(doors, dtype=torch.float32):
        middle = (door[:2] + door[2:]) / 2
        # Even the narrowest door gets a cell.
        half_size = ((door[2:] - door[:2]) / 2).clamp(min=0.35 / grid)
        offset = (centres - middle) / half_size
        weight = (1 - offset.abs()).clamp(min=0).prod(dim=1).sqrt()
        weight /= weight.max().clamp(min=1e-6)
        assigned[weight > central] = door
        central = torch.maximum(central, weight)
    return central, assigned


class Network(nn.Module):
    def __init__(self, grid, inputs):
        super().__init__()
        self.grid = grid
        self.centres = torch.tensor(cell_centres(grid), dtype=torch.float32)
        self.layers = nn.ModuleDict()
        self.layers["in"] = nn.Conv2d(inputs, CHANNELS, 1)
        self.layers["out"] = nn.Conv2d(CHANNELS, CELLS_PER_PATCH * OUTPUTS_PER_CELL, 3, padding=1)
        self.layers["out"].bias.data[:CELLS_PER_PATCH] = FIRST_LOGIT
        for number, dilation in enumerate(DILATIONS):
            self.layers[str(number)] = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=dilation, dilation=dilation)

    def forward(self, features):
        """Each cell's logit and box."""
        planes = features.unflatten(1, (self.grid, self.grid)).permute(0, 3, 1, 2)
        planes = self.layers["in"](nn.functional.dropout2d(planes, DROPOUT)).relu()
        for number in range(len(DILATIONS)):
            planes = planes + self.layers[str(number)](planes).relu()
        cells = nn.functional.pixel_shuffle(self.layers["out"](planes), 2).flatten(2).transpose(1, 2)
        centres = self.centres + 0.1 * cells[..., 1:3]
        half_sizes = (cells[..., 3:] - 2).exp()
        return cells[..., 0], torch.cat([centres - half_sizes, centres + half_sizes], dim=-1)


def loss(logits, proposed, central, assigned):
    """Boxes learn by generalised IoU; scores learn to predict it."""
    inside = central > 0
    misfit = generalized_box_iou_loss(proposed[inside], assigned[inside])
    quality = torch.zeros_like(central)
    quality[inside] = central[inside].sqrt() * (1 - misfit.detach()).clamp(min=0.1)
    # So that a photo with a large door weighs no more than one with a small one.
    share = (1 / (central.sum(dim=1, keepdim=True) + 8)).expand_as(central)
    cross_entropy = nn.functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    difficulty = (logits.sigmoid() - quality).abs() ** 1.5
    score_loss = (cross_entropy * difficulty * share).sum()
    box_loss = (misfit * (central * share)[inside]).sum()
    return (score_loss + 2 * box_loss) / BATCH


def train(grid, features, central, assigned):
    network = Network(grid, features.shape[-1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(features)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=len(batches), pct_start=0.15)
    for batch in batches:
        optimiser.zero_grad()
        loss(*network(features[batch]), central[batch], assigned[batch]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
    return network


def export(networks):
    """Each layer's weights as a matrix, stacked over the networks."""
    arrays = {}
    for name in networks[0].layers:
        layers = [network.layers[name] for network in networks]
        matrices = [layer.weight.data.permute(2, 3, 1, 0).flatten(0, 2) for layer in layers]
        arrays[f"weight_{name}"] = np.stack(matrices)
        arrays[f"bias_{name}"] = np.stack([layer.bias.data for layer in layers])
    return arrays
