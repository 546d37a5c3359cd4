"""A multilingual MiniLM, as published, under a linear head of ours.

Its publisher's weights come as safetensors, so it runs on numpy. Of its word vectors, which are
four fifths of the file, only the rows in use are read.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from memlora.models.encoder import DIMENSIONS, Floats, Tokenizer
from memlora.models.heads import MULTILINGUAL

HEAD = Path(__file__).with_name("weights") / "multilingual_head.npz"
LAYERS, ATTENTION_HEADS, MAX_TOKENS = 12, 12, 64
_WORDS = "embeddings.word_embeddings.weight"


class MultilingualEncoder:
    def __init__(self, models: Path) -> None:
        folder = models / MULTILINGUAL.folder
        self._tokenize = Tokenizer(folder, MAX_TOKENS)
        self._file = safe_open(folder / "model.safetensors", "numpy")
        names = set(self._file.keys()) - {_WORDS}
        self._weights = {name: self._file.get_tensor(name) for name in names}

    def embed(self, texts: Sequence[str]) -> Floats:
        return np.array([self._states(text).mean(axis=0) for text in texts], np.float32)

    def _states(self, text: str) -> Floats:
        ids, words = self._tokenize(text)[0].tolist(), self._file.get_slice(_WORDS)
        states = np.concatenate([words[token : token + 1] for token in ids])
        states += self._weights["embeddings.position_embeddings.weight"][: len(ids)]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalized(states, "embeddings")
        for layer in range(LAYERS):
            states = self._layer(states, f"encoder.layer.{layer}")
        return states

    def _layer(self, states: Floats, name: str) -> Floats:
        query, key, value = (
            self._linear(states, f"{name}.attention.self.{part}")
            .reshape(len(states), ATTENTION_HEADS, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / (DIMENSIONS / ATTENTION_HEADS) ** 0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        attended = (shares / shares.sum(axis=2, keepdims=True) @ value).swapaxes(0, 1)
        states = self._added(states, attended.reshape(states.shape), f"{name}.attention.output")
        wide = self._linear(states, f"{name}.intermediate.dense")
        gelu = wide / 2 * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self._added(states, gelu, f"{name}.output")

    def _added(self, states: Floats, inputs: Floats, name: str) -> Floats:
        return self._normalized(states + self._linear(inputs, f"{name}.dense"), name)

    def _linear(self, inputs: Floats, name: str) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return outputs

    def _normalized(self, states: Floats, name: str) -> Floats:
        centred = states - states.mean(axis=1, keepdims=True)
        centred /= np.sqrt(centred.var(axis=1, keepdims=True) + 1e-12)
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        scaled: Floats = centred * weight + bias
        return scaled


class MultilingualRater:
    """Gives the columns of a score matrix, for a speaker's sentences."""

    def __init__(self, encoder: MultilingualEncoder, head: Path = HEAD) -> None:
        self._encoder, self._head = encoder, dict(np.load(head))

    def __call__(self, role: str, texts: Sequence[str]) -> Floats:
        odds: Floats = self._encoder.embed(texts) @ self._head["shared"]
        odds += self._head[f"{role}.bias"]
        return odds
