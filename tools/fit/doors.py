"""Train the door networks on doors/train."""

import numpy as np
import torch
from PIL import Image
from torch import nn
from torchvision.ops import generalized_box_iou_loss

from tools.data import boxes, save_arrays
from whichroom.encoder.image import shared_runner
from whichroom.parallel import ordered_map, usable_cores
from whichroom.recognition.objects.doors import DILATIONS, WEIGHTS, DoorFinder, cell_centres

# Of the tokens, at each depth.
COMPONENTS = 64
CHANNELS = 48
# Averaged, as one alone varies much from seed to seed.
NETWORKS = 3
EPOCHS = 14
BATCH = 16
# The share of photos without a door in which one may be reported.
FALSE_ALARMS = 0.08
# Of a photo with doors, and of one without.
VIEWS = (10, 3)
SPARING_VIEWS = (6, 2)


def area(corners):
    return (corners[:, 2:] - corners[:, :2]).prod(axis=1)


def views(encoder, with_doors, without_doors):
    """Each photo whole, mirrored and cropped: its number, whether it is whole, its doors, its tokens."""
    draw, plans = np.random.default_rng(0), []
    for number, (path, found) in enumerate(boxes("doors/train").items()):
        doors = np.array([box for name, box in found if name == "door"]).reshape(-1, 4)
        for view in range(with_doors if len(doors) else without_doors):
            size = draw.uniform(0.55, 1, 2) if view > 1 else np.ones(2)
            plans.append((number, path, view, draw.uniform(0, 1 - size), size, doors))

    def render(plan):
        number, path, view, corner, size, doors = plan
        image = Image.open(path).convert("RGB")
        crop = (*corner * image.size, *(corner + size) * image.size)
        pixels = np.asarray(image.resize((encoder.side, encoder.side), Image.BILINEAR, box=crop))
        moved = (doors - np.tile(corner, 2)) / np.tile(size, 2)
        doors = moved.clip(0, 1)
        doors = doors[area(doors) > np.maximum(0.25 * area(moved), 0.001)]
        if view % 2:
            pixels, doors = pixels[:, ::-1].copy(), np.abs([1, 0, 1, 0] - doors[:, [2, 1, 0, 3]])
        return (
            number,
            view < 2,
            doors,
            shared_runner(encoder).encode(pixels, threads=1).tokens.astype(np.float16),
        )

    return zip(*ordered_map(render, plans, usable_cores()), strict=True)


def fit_projection(tokens):
    """Half-whitened principal components at each depth. So few photos cannot teach thousands of inputs."""
    projections, centres = [], []
    for depth in np.split(np.concatenate(tokens[::9]).astype(np.float32), 3, axis=1):
        variances, axes = np.linalg.eigh(np.corrcoef(depth.T))
        projection = axes[:, -COMPONENTS:] / variances[-COMPONENTS:] ** 0.25 / depth.std(axis=0)[:, None]
        projections.append(projection.astype(np.float16).astype(np.float32))
        centres.append(depth.mean(axis=0) @ projections[-1])
    return {"projection": np.stack(projections), "centre": np.concatenate(centres)}


def targets(doors, grid):
    """Each cell's door, and how central the cell is in it."""
    centres = torch.tensor(cell_centres(grid), dtype=torch.float32)
    central, assigned = torch.zeros(len(centres)), torch.zeros(len(centres), 4)
    for door in torch.tensor(doors, dtype=torch.float32):
        half_size = ((door[2:] - door[:2]) / 2).clamp(min=0.35 / grid)
        offset = (centres - (door[:2] + door[2:]) / 2) / half_size
        weight = (1 - offset.abs()).clamp(min=0).prod(dim=1).sqrt()
        weight /= weight.max().clamp(min=1e-6)
        assigned[weight > central] = door
        central = torch.maximum(central, weight)
    return central, assigned


class Network(nn.Module):
    """What `DoorFinder.propose` runs."""

    def __init__(self, grid):
        super().__init__()
        self.grid = grid
        self.centres = torch.tensor(cell_centres(grid), dtype=torch.float32)
        layers = {"in": nn.Conv2d(3 * COMPONENTS, CHANNELS, 1), "out": nn.Conv2d(CHANNELS, 20, 3, padding=1)}
        layers |= {
            str(n): nn.Conv2d(CHANNELS, CHANNELS, 3, padding=d, dilation=d) for n, d in enumerate(DILATIONS)
        }
        layers["out"].bias.data[:4] = -4
        self.layers = nn.ModuleDict(layers)

    def forward(self, x):
        x = self.layers["in"](
            nn.functional.dropout2d(x.unflatten(1, (self.grid, self.grid)).permute(0, 3, 1, 2), 0.15)
        ).relu()
        for layer in range(len(DILATIONS)):
            x = x + self.layers[str(layer)](x).relu()
        cells = nn.functional.pixel_shuffle(self.layers["out"](x), 2).flatten(2).transpose(1, 2)
        centres, halves = self.centres + 0.1 * cells[..., 1:3], (cells[..., 3:] - 2).exp()
        return cells[..., 0], torch.cat([centres - halves, centres + halves], dim=-1)


def loss(logits, proposed, central, assigned):
    """Boxes learn by generalised IoU; scores learn to predict it."""
    inside = central > 0
    misfit = generalized_box_iou_loss(proposed[inside], assigned[inside])
    quality = torch.zeros_like(central)
    quality[inside] = central[inside].sqrt() * (1 - misfit.detach()).clamp(min=0.1)
    share = (1 / (central.sum(dim=1, keepdim=True) + 8)).expand_as(central)
    scoring = nn.functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    scoring = scoring * (logits.sigmoid() - quality).abs() ** 1.5
    return ((scoring * share).sum() + 2 * (misfit * (central * share)[inside]).sum()) / BATCH


def train(grid, features, central, assigned):
    network = Network(grid)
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
    arrays = {}
    for name in networks[0].layers:
        layers = [network.layers[name] for network in networks]
        arrays[f"weight_{name}"] = np.stack(
            [each.weight.data.permute(2, 3, 1, 0).flatten(0, 2) for each in layers]
        )
        arrays[f"bias_{name}"] = np.stack([each.bias.data for each in layers])
    return arrays


def fit(encoder, sparing):
    torch.manual_seed(0)
    numbers, whole, doors, tokens = views(encoder, *(SPARING_VIEWS if sparing else VIEWS))
    shared = fit_projection(tokens)
    depths = (
        each.reshape(len(each), -1, encoder.width).transpose(1, 0, 2).astype(np.float32) for each in tokens
    )
    features = np.stack(
        [np.concatenate(each @ shared["projection"], axis=1) - shared["centre"] for each in depths]
    )
    central, assigned = zip(*(targets(each, encoder.grid) for each in doors), strict=True)
    examples = [torch.tensor(features), torch.stack(central), torch.stack(assigned)]

    def ensemble(chosen):
        return shared | export(
            [train(encoder.grid, *(each[chosen] for each in examples)) for _ in range(NETWORKS)]
        )

    # The threshold comes from ensembles that never saw the photos it is set on.
    alarms = []
    for fold in range(3):
        held_out = np.array(numbers) % 3 == fold
        finder = DoorFinder(encoder, ensemble(~held_out))
        doorless = [index for index in np.flatnonzero(held_out & whole) if not len(doors[index])]
        alarms += [finder.propose(tokens[index])[1].max() for index in doorless]
    midpoint = np.quantile(alarms, 1 - FALSE_ALARMS)
    print("threshold", midpoint)
    save_arrays(encoder.fitted(WEIGHTS), ensemble(slice(None)) | {"logistic": [10, midpoint]})
