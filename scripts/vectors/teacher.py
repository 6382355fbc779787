"""The sentence encoders that the vectors imitate."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from linear import Matrix
from sentence_transformers import SentenceTransformer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Teacher:
    """Embeds lists of texts, and keeps each result on disk."""

    model: str
    cache: Path

    def embed(self, texts: list[str]) -> Matrix:
        digest = hashlib.sha256(json.dumps([self.model, texts]).encode()).hexdigest()
        path = self.cache / f"{digest}.npy"
        if not path.exists():
            print(f"embedding {len(texts):,} texts with {self.model}", flush=True)
            encoder = SentenceTransformer(self.model, device="cpu").to(torch.bfloat16)
            vectors = encoder.encode(texts, batch_size=64, normalize_embeddings=True)
            np.save(path, np.asarray(vectors, np.float16))
        return np.asarray(np.load(path), np.float32)


def multilingual_frequencies() -> dict[str, float]:
    """The share of each piece in the web text of a hundred languages. `▁` starts a word."""
    tokenizer = json.loads(Path(hf_hub_download(MULTILINGUAL, "tokenizer.json")).read_bytes())
    return {piece: float(np.exp(score)) for piece, score in tokenizer["model"]["vocab"]}


def web_words() -> list[str]:
    """The English words in GPT-2's vocabulary, which are newer than most of the text's."""
    tokens = json.loads(Path(hf_hub_download("openai-community/gpt2", "vocab.json")).read_bytes())
    words = (token[1:] for token in sorted(tokens, key=tokens.get) if token.startswith("Ġ"))
    return [word.lower() for word in words if word.isascii() and word.isalpha() and len(word) > 3]
