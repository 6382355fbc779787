"""Packs vectors into the file that runtime/data/vectors.md describes."""

from dataclasses import dataclass

import numpy as np
from linear import Matrix, lengths
from numpy.typing import NDArray
from terms import Keys

DIMENSIONS = 256
BUCKET_BITS = 15
# The weight of a typical word that names a subject.
UNIT_WEIGHT = 40
SHARED_BIT = 0x80
# For one, two and three rows: their weights, in standard deviations, such that their sum keeps a
# normally distributed vector's length and is as near to it as can be...
WEIGHTS = [[1.0], [1.044, 0.563], [1.195, 0.597, 0.299]]
# ...and the share of its squared length that each of those rows adds to what is kept.
GAINS = [0.637, 0.246, 0.080]


@dataclass(frozen=True)
class Table:
    """The terms of one language. A typical word that names a subject has length 1."""

    keys: Keys
    vectors: Matrix
    frequencies: NDArray[np.float64]
    # Whether each is also a word of other languages.
    is_shared: NDArray[np.bool_]

    def rows(self, budget: int) -> list[tuple[int, bytes]]:
        """Each term has a row, and the rest go where they take off the most error in a text."""
        sizes = lengths(self.vectors)
        gains = np.outer(np.sqrt(self.frequencies) * sizes**2, GAINS[1:])
        least = np.sort(gains, axis=None)[len(self.keys) - budget]
        counts = 1 + (gains >= least).sum(axis=1)
        # A rotation evens out the dimensions, which share one quantiser.
        rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))
        scaled = self.vectors @ rotation * (UNIT_WEIGHT * DIMENSIONS**0.5)
        rows = []
        for key, rest, size, count, shared in zip(self.keys, scaled, sizes, counts, self.is_shared):
            for share in WEIGHTS[count - 1]:
                weight = min(round(share * size * UNIT_WEIGHT), SHARED_BIT - 1)
                signs = np.packbits(rest > 0, bitorder="little").tobytes()
                rest -= np.where(rest > 0, weight, -weight)
                rows.append((int(key), bytes([weight | SHARED_BIT * bool(shared)]) + signs))
        return rows


def pack(rows: list[tuple[int, bytes]]) -> bytes:
    rows = sorted(rows, key=lambda row: row[0])
    buckets = [key >> (32 - BUCKET_BITS) for key, _ in rows]
    starts = np.searchsorted(buckets, np.arange(2**BUCKET_BITS + 1)).astype("<u4")
    packed = ((key & 0xFFFF).to_bytes(2, "little") + row for key, row in rows)
    return starts.tobytes() + b"".join(packed)
