"""The linear algebra of the fit."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

Matrix = NDArray[np.float32]

# How strongly a vector is held to where it started.
RIDGE = 0.5
STEPS = 12


def lengths(rows: Matrix) -> Matrix:
    return np.asarray(np.linalg.norm(rows, axis=1), np.float32)


def unit(rows: Matrix) -> Matrix:
    return np.asarray(rows / np.maximum(lengths(rows), 1e-9)[:, None], np.float32)


def centred(rows: Matrix) -> Matrix:
    return unit(rows - rows.mean(axis=0))


def principal_axes(rows: Matrix, count: int) -> Matrix:
    """The projection onto the main components, a little whitened so that none dominates."""
    variances, axes = np.linalg.eigh(rows.T @ rows)
    return np.asarray(axes[:, -count:] / variances[-count:] ** 0.15, np.float32)


def nearest(rows: Matrix, candidates: int, count: int) -> NDArray[np.intp]:
    """For each row, the places of its nearest among the first rows, in no order."""
    blocks = (rows[at : at + 1_000] @ rows[:candidates].T for at in range(0, len(rows), 1_000))
    return np.vstack([np.argpartition(-block, count)[:, :count].copy() for block in blocks])


def fit(terms: csr_array, targets: Matrix, start: Matrix) -> Matrix:
    """A vector for each term, such that the normalised sum over a text is near to its target.

    With each sum's length held fixed this is ridge regression, which conjugate gradients solve.
    The lengths are then measured again, and it is solved once more.
    """
    table = start.copy()
    for _ in range(2):
        sizes = lengths(terms @ table)
        scaled = diags_array(1 / np.maximum(sizes, 0.2 * np.median(sizes))) @ terms
        transposed = scaled.T.tocsr()
        diagonal = (scaled.power(2).sum(axis=0) + RIDGE)[:, None]
        residual = transposed @ (targets - scaled @ table) - RIDGE * (table - start)
        direction = residual / diagonal
        error = (residual * direction).sum(axis=0)
        for _ in range(STEPS):
            change = transposed @ (scaled @ direction) + RIDGE * direction
            step = error / (direction * change).sum(axis=0)
            table += step * direction
            residual -= step * change
            last_error, error = error, (residual**2 / diagonal).sum(axis=0)
            direction = residual / diagonal + error / last_error * direction
    return table
