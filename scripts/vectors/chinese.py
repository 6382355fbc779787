"""Fits the Chinese vectors, in the space of the English ones."""

import random
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np
from linear import Matrix, centred, fit, lengths, nearest
from table import Table
from teacher import multilingual_frequencies
from terms import Terms, commonest
from texts import HAN

WORDS = 80_000
CHARACTERS = 4_500
PAIRS = 30_000
MADE_UP_TEXTS = 150_000
# These go around some texts and leave their targets as they are, so they come to weigh little.
OPENINGS = HAN.findall("""请 帮我 请帮我 我想 我要 麻烦你 能不能 可以 你能帮我 给我 告诉我 我想知道 怎么 如何
有没有 帮我看看 请问 我需要 把 你知道 你好 谢谢""")
ENDINGS = HAN.findall("吗 呢 吧 一下 是什么 怎么样 好吗 了 啊 呀 可以吗")


def word_frequencies(segmenter: Mapping[str, float], phrases: list[str]) -> dict[str, float]:
    """The commonest words. The segmenter's counts are from old news, so two more are mixed in."""
    web: dict[str, float] = {}
    for piece, share in multilingual_frequencies().items():
        if HAN.fullmatch(word := piece.lstrip("▁")):
            web[word] = web.get(word, 0) + share
    runs = (text[at : at + 2] for text in phrases for at in range(len(text) - 1))
    everyday = Counter(run for run in runs if run in segmenter or run in web)
    mixed: dict[str, float] = {}
    for counts in (segmenter, web, everyday):
        total = sum(counts.values())
        for word, count in counts.items():
            mixed[word] = mixed.get(word, 0) + count / total
    ranked = sorted((word for word in mixed if len(word) <= 3), key=lambda word: -mixed[word])
    return {word: mixed[word] for word in ranked[:WORDS]}


def fit_chinese(
    frequencies: dict[str, float], texts: list[str], embed: Callable[[list[str]], Matrix]
) -> Table:
    words, shares = list(frequencies), np.array(list(frequencies.values()))
    lexicon, alone = Terms.of(words), embed(words)
    characters = commonest(lexicon.words, shares[lexicon.owners])[:CHARACTERS]
    # A word of three characters has two pairs, each of which says less.
    pair_shares = shares / np.array([max(len(word) - 1, 1) ** 2 for word in words])
    pairs = commonest(lexicon.pairs, pair_shares[lexicon.owners])[:PAIRS]
    keys = np.concatenate([characters, pairs])

    made_up = make_up(words, shares.tolist(), centred(alone))
    targets = centred(np.vstack([alone, embed(texts), embed(made_up)]))
    terms = Terms.of(vary(words + texts + made_up)).matrix(keys)
    spelled = lexicon.matrix(keys)
    start = spelled.T @ targets[:WORDS] / (2 + 2 * spelled.sum(axis=0))[:, None]
    vectors = fit(terms, targets, start)
    typical = np.median(lengths(spelled[1_000:5_000] @ vectors))
    return Table(keys, vectors / typical, shares @ spelled, np.zeros(len(keys), np.bool_))


def make_up(words: list[str], shares: list[float], vectors: Matrix) -> list[str]:
    """Little Chinese text is openly licensed, so words are seen among related and common ones."""
    neighbours, draw = nearest(vectors, 20_000, 100), random.Random(0)
    places = range(len(words))
    anchors = draw.choices(places, [share**0.4 for share in shares], k=MADE_UP_TEXTS)
    common = iter(draw.choices(places, shares, k=3 * MADE_UP_TEXTS))
    texts = []
    for anchor in anchors:
        chosen = [anchor, *draw.choices(neighbours[anchor].tolist(), k=draw.randint(0, 1))]
        chosen += [next(common) for _ in range(draw.randint(1, 3))]
        draw.shuffle(chosen)
        texts.append("".join(words[place] for place in chosen))
    return texts


def vary(texts: list[str]) -> list[str]:
    """Writes some texts as a request."""
    draw = random.Random(0)
    texts = [draw.choice(OPENINGS) + text if draw.random() < 0.3 else text for text in texts]
    return [text + draw.choice(ENDINGS) if draw.random() < 0.15 else text for text in texts]
