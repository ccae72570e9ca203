"""Error-correcting output codes (Othman and Rad, section 3.2)."""

import numpy as np

from whichroom.arrays import Flags, Floats, logsumexp

# Seven need 63 classifiers, and each further class doubles that.
MOST_EXHAUSTIVE_CLASSES = 7


def exhaustive_code(classes: int) -> Flags:
    """Every split into two groups, once. For five classes, the paper's equation 4."""
    columns = np.arange(2 ** (classes - 1) - 1) + 2 ** (classes - 1)
    return np.asarray(columns >> np.arange(classes)[::-1, None] & 1, bool)


def hadamard_code(classes: int) -> Flags:
    """Rows of a Sylvester matrix: any two differ in half of the columns, the most that is possible."""
    matrix = np.ones((1, 1), bool)
    while len(matrix) < max(classes, 16):
        matrix = np.block([[matrix, matrix], [matrix, ~matrix]])
    columns = matrix[:classes, 1:]
    # With few of the rows, some columns repeat or split nothing.
    useful: Flags = np.unique(columns[:, ~columns.all(axis=0)], axis=1)
    return useful


def code_for(classes: int) -> Flags:
    """M: a row for each class, a column for each binary classifier."""
    return exhaustive_code(classes) if classes <= MOST_EXHAUSTIVE_CLASSES else hadamard_code(classes)


def minimum_distance(code: Flags) -> int:
    """A code corrects (this - 1) // 2 wrong columns."""
    return int((code[:, None] != code).sum(axis=2)[np.triu_indices(len(code), 1)].min())


def column_logits(code: Flags, class_logits: Floats) -> Floats:
    """What scores for the classes imply for each column: the log odds of its ones against its zeros."""
    odds = np.exp(class_logits - logsumexp(class_logits)[..., None])
    logits: Floats = np.log(odds @ code + 1e-9) - np.log(odds @ ~code + 1e-9)
    return logits


def distances(code: Flags, p: Floats) -> Floats:
    """The Euclidean decoder: the smallest wins."""
    squared = (p**2).sum(axis=-1, keepdims=True) - 2 * p @ code.T + code.sum(axis=1)
    result: Floats = np.sqrt(squared.clip(min=0))
    return result


def regression(code: Flags, p: Floats) -> Floats:
    """Equation 3, q = (MMᵀ)⁻¹Mp: the largest wins."""
    m = code.astype(float)
    extra = np.ones((*p.shape[:-1], 1))
    if np.linalg.matrix_rank(m) < len(m):  # Such as with two classes. That q sums to 1 settles it.
        m = np.column_stack([m, np.ones(len(m))])
        p = np.concatenate([p, extra], axis=-1)
    q: Floats = p @ np.linalg.solve(m @ m.T, m).T
    return q


def decode(code: Flags, p: Floats, by_regression: bool) -> Floats:
    """Either decoder's order, as logits that a temperature can calibrate."""
    if by_regression:
        q = regression(code, p)
        logits: Floats = np.log((q + np.sqrt(q**2 + 1e-4)) / 2)  # A smooth log(max(q, 0)).
        return logits
    return np.asarray(-np.log(distances(code, p) + 1e-3))
