#!/usr/bin/env python3
"""Writes runtime/data/vectors.bin. The page beside that file has the method and what this needs."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import texts
from chinese import fit_chinese, word_frequencies
from english import Space, fit_english
from linear import Matrix, unit
from packages import Packages
from table import pack
from teacher import ENGLISH, MULTILINGUAL, Teacher
from terms import ROOT

ENGLISH_ROWS = 50_000
CHINESE_ROWS = 46_000


def bridge(teacher: Teacher, english: list[str], targets: Matrix) -> Callable[[list[str]], Matrix]:
    """Embeds with the multilingual teacher, by the linear map that best gives these targets."""
    embeddings = teacher.embed(english)
    mean = embeddings.mean(axis=0)
    embeddings -= mean
    ridge = np.eye(len(mean), dtype=np.float32)
    mapping = np.linalg.solve(embeddings.T @ embeddings + ridge, embeddings.T @ targets)
    return lambda foreign: unit((teacher.embed(foreign) - mean) @ mapping)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder for downloads and embeddings")
    cache = parser.parse_args().cache.resolve()
    packages, teacher = Packages(cache / "packages"), Teacher(ENGLISH, cache)

    sources = texts.english(packages)
    sentences = [text for source in sources for text in source]
    embeddings = np.vstack([teacher.embed(source) for source in sources])
    space = Space.of(embeddings)
    targets = space.project(embeddings)
    english = fit_english(sentences, targets, teacher, space)

    embed = bridge(Teacher(MULTILINGUAL, cache), sentences[::12], targets[::12])
    sentences = texts.chinese(packages)
    phrases = sentences + texts.chinese_translations(packages)
    chinese = fit_chinese(word_frequencies(texts.chinese_counts(packages), phrases), sentences, embed)

    rows = english.rows(ENGLISH_ROWS) + chinese.rows(CHINESE_ROWS)
    (ROOT / "runtime/data/vectors.bin").write_bytes(pack(rows))


if __name__ == "__main__":
    main()
