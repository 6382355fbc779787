"""Fits the English vectors."""

import random
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from linear import Matrix, centred, fit, lengths, nearest, principal_axes, unit
from numpy.typing import NDArray
from table import DIMENSIONS, Table
from teacher import Teacher, multilingual_frequencies, web_words
from terms import Keys, Terms, commonest

WORDS = 26_000
PAIRS = 4_000
MADE_UP_TEXTS = 150_000
# These go before some texts and leave their targets as they are, so they come to weigh little.
OPENINGS = """can you|could you please|please|I want to|I need|I need you to|I would like to
I'd like|help me|can you help me with|how do I|how can I|tell me about|what is|what's|let's
I'm looking for|I am trying to|would you|do you know|give me|show me|is there a way to|can I
hey,|hi, can you|hello,|ok now|I was wondering if you could|go ahead and|kindly|thanks, now
I'm interested in|can you provide me with|I need some information about|could you assist me in
let me know|good morning,|thank you,""".replace("\n", "|").split("|")
LINKS = ["the", "my", "a", "for", "to", "of", "in", "and", "with", "on", "", "", "", ""]


@dataclass(frozen=True)
class Space:
    """Takes the teacher's embeddings to the space of the vectors."""

    mean: Matrix
    axes: Matrix

    @staticmethod
    def of(embeddings: Matrix) -> "Space":
        return Space(embeddings.mean(axis=0), principal_axes(centred(embeddings), DIMENSIONS))

    def project(self, embeddings: Matrix) -> Matrix:
        return unit((embeddings - self.mean) @ self.axes)


def fit_english(texts: list[str], targets: Matrix, teacher: Teacher, space: Space) -> Table:
    keys, spellings, frequencies = vocabulary(texts)
    alone = centred(space.project(teacher.embed(spellings)))
    made_up = make_up(spellings, alone)
    targets = np.vstack([targets, space.project(teacher.embed(made_up))])
    terms = Terms.of(vary(texts + made_up))

    start = alone * (1e-3 / (1e-3 + frequencies.astype(np.float32)))[:, None]
    words = terms.matrix(keys)
    errors = targets - unit(words @ fit(words, targets, start))
    pairs = telling_pairs(terms, errors, keys)
    keys = np.concatenate([keys, pairs])
    both = terms.matrix(keys)
    vectors = fit(both, targets, np.vstack([start, np.zeros((PAIRS, DIMENSIONS), np.float32)]))
    is_shared = np.pad(shared_words(keys[:WORDS], frequencies), (0, PAIRS))
    typical = np.median(lengths(vectors[1_000:5_000]))
    return Table(keys, vectors / typical, both.sum(axis=0), is_shared)


def vocabulary(texts: list[str]) -> tuple[Keys, list[str], NDArray[np.float64]]:
    """The commonest stems, each with its usual spelling and its share of all words."""
    counts = Counter(word for text in texts for word in re.findall("[a-z0-9]+", text.lower()))
    counts.update({word: 500_000 // (rank + 5_000) for rank, word in enumerate(web_words())})
    words, weights = zip(*counts.most_common())
    stems = Terms.of(list(words)).words
    keys = commonest(stems, np.array(weights, np.float64))[:WORDS]
    spelling = dict(zip(stems[::-1].tolist(), words[::-1]))
    totals = np.array(weights) @ Terms.of(list(words)).matrix(keys)
    return keys, [spelling[key] for key in keys.tolist()], totals / totals.sum()


def make_up(words: list[str], vectors: Matrix) -> list[str]:
    """Requests of a few words, most of them related, so that even a rare word is seen in company."""
    neighbours, draw = nearest(vectors, len(words) // 2, 200), random.Random(0)
    places = range(150, len(words))
    anchors = draw.choices(places, [place**-0.5 for place in places], k=2 * MADE_UP_TEXTS)
    texts = []
    for anchor, stranger in zip(anchors[::2], anchors[1::2]):
        chosen = [anchor, stranger, *draw.choices(neighbours[anchor].tolist(), k=draw.randint(1, 2))]
        draw.shuffle(chosen)
        linked = [part for place in chosen for part in (words[place], draw.choice(LINKS))][:-1]
        texts.append(" ".join(filter(None, [draw.choice(OPENINGS), *linked])))
    return texts


def vary(texts: list[str]) -> list[str]:
    """Writes some texts as a request, and some in lower case, which joins the parts of "GitHub"."""
    draw = random.Random(0)
    texts = [f"{draw.choice(OPENINGS)} {text}" if draw.random() < 0.2 else text for text in texts]
    return [text.lower() if draw.random() < 0.7 else text for text in texts]


def telling_pairs(terms: Terms, errors: Matrix, words: Keys) -> Keys:
    """The pairs whose texts single words get wrong in the same way, such as "credit card"."""
    pairs = commonest(terms.pairs[~np.isin(terms.pairs, words)])[:150_000]
    texts = terms.matrix(pairs)
    counts = texts.sum(axis=0)
    gains = lengths(texts.T @ errors) ** 2 / (counts + 20) / counts**0.3
    return pairs[np.argsort(-gains, kind="stable")[:PAIRS]]


def shared_words(keys: Keys, frequencies: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether each is so frequent in other languages, as "die" is, that it is no sign of English."""
    pieces = multilingual_frequencies()
    words = [piece for piece in pieces if re.fullmatch("▁[A-Z]?[a-z]*", piece) and len(piece) > 1]
    shares = np.array([pieces[word] for word in words])
    ratios = shares @ Terms.of([word[1:] for word in words]).matrix(keys) / frequencies
    return np.asarray(ratios > 3 * np.median(ratios[:500]))
