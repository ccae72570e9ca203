"""How far an accuracy, and a confidence, can be trusted."""

import numpy as np

from whichroom.arrays import Flags, Floats

CALIBRATION_BINS = 10


def wilson_interval(share: float, count: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    centre = share + z**2 / (2 * count)
    half = z * (share * (1 - share) / count + z**2 / (4 * count**2)) ** 0.5
    norm = 1 + z**2 / count
    return max((centre - half) / norm, 0.0), min((centre + half) / norm, 1.0)


def calibration_error(confidences: Floats, right: Flags) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum(confidences * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights=confidences - right)).sum() / len(right))
