"""Cuts text into terms with the router's own code."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Keys = NDArray[np.int64]

ROOT = Path(__file__).resolve().parents[2]
COMMAND = "cargo run --quiet --release -p promptfold --no-default-features --example terms"


@dataclass(frozen=True)
class Terms:
    """The words of some texts. Each has a key, the key of its pair or 0, and its text's number."""

    count: int
    words: Keys
    pairs: Keys
    owners: Keys

    @staticmethod
    def of(texts: list[str]) -> "Terms":
        lines = "".join(" ".join(text.split()) + "\n" for text in texts).encode()
        out = subprocess.check_output(COMMAND.split(), input=lines, cwd=ROOT)
        sizes = [len(line.split()) // 2 for line in out.splitlines()]
        keys = np.fromstring(out, np.int64, sep=" ")
        return Terms(len(texts), keys[::2], keys[1::2], np.repeat(np.arange(len(texts)), sizes))

    def matrix(self, vocabulary: Keys) -> csr_array:
        """A row for each text and a column for each key, with the root of its count."""
        keys, owners = np.concatenate([self.words, self.pairs]), np.tile(self.owners, 2)
        order = np.argsort(vocabulary)
        columns = order[np.searchsorted(vocabulary, keys, sorter=order) % len(order)]
        known = vocabulary[columns] == keys
        cells = np.ones(known.sum(), np.float32), (owners[known], columns[known])
        return csr_array(cells, shape=(self.count, len(vocabulary))).sqrt()


def commonest(keys: Keys, weights: NDArray[np.float64] | None = None) -> Keys:
    """The distinct keys other than 0, by falling count or weight."""
    distinct, places = np.unique(keys, return_inverse=True)
    ranked = distinct[np.argsort(-np.bincount(places, weights), kind="stable")]
    return np.asarray(ranked[ranked != 0], np.int64)
