"""MiniLM on onnxruntime: plain for embeddings, or with a LoRA delta and a head as a classifier."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memlora.models.heads import GRAPH, TOKENIZER, heads_status

Floats = NDArray[np.float32]
Input = str | tuple[str, str]

DIMENSIONS = 384
MAX_TOKENS = 128
LAYERS = 6
# The pinned graph numbers its matrices. A layer has query, key, value, output, expand, contract.
MATRICES = [
    [f"onnx::MatMul_{787 + 13 * layer + step}" for step in (0, 1, 4, 10, 11, 12)]
    for layer in range(LAYERS)
]
_WORD_VECTORS = "embeddings.word_embeddings.weight"


class Tokenizer:
    def __init__(self, models: Path, max_tokens: int = MAX_TOKENS) -> None:
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(str(models / TOKENIZER.name))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=max_tokens)
        self._compiled = tokenizer.compile()

    def __call__(self, text: Input) -> NDArray[np.int64]:
        """Return two rows: the token ids, and the segment (0 or 1) that each belongs to."""
        encoding = self._compiled.encode_batch([text], encode_special_tokens=True)[0]
        return np.array([encoding.ids, encoding.type_ids], dtype=np.int64)


class Encoder:
    """Encodes one input at a time on one thread, so a result never depends on its batch."""

    def __init__(self, models: Path, delta: Mapping[str, NDArray[Any]], lean: bool = False) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        graph = models / GRAPH.name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        # Without its packed copy of the matrices it is 45 MB smaller, and about half as fast.
        options.add_session_config_entry("session.disable_prepacking", str(int(lean)))
        # The session borrows these arrays, so they must live as long as it does.
        self._weights = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(matrix)
            for name, matrix in _tuned_weights(graph, delta).items()
        }
        for name, value in self._weights.items():
            options.add_initializer(name, value)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._tokenize = Tokenizer(models, int(delta.get("max_tokens", MAX_TOKENS)))
        # What the delta holds besides changes to the matrices, such as a head.
        self.extras = {name: delta[name] for name in delta if not name.startswith("onnx::")}

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text."""
        vectors = self.pooled(texts)[:, :DIMENSIONS]
        unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit

    def logits(self, inputs: Sequence[Input]) -> Floats:
        """Return the delta's class scores for each text, or pair of texts."""
        scores = np.zeros((len(inputs), len(self.extras["bias"])), np.float32)
        for row, pooled in zip(scores, self.pooled(inputs), strict=True):
            row[:] = self.extras["head"] @ pooled + self.extras["bias"]
        return scores

    def pooled(self, inputs: Sequence[Input]) -> Floats:
        """Return the mean state of each segment, side by side; zeros for an absent second one."""
        pooled = np.zeros((len(inputs), 2, DIMENSIONS), np.float32)
        for row, text in zip(pooled, inputs, strict=True):
            ids, segments = self._tokenize(text)
            feed = {
                "input_ids": ids[None],
                "token_type_ids": segments[None],
                "attention_mask": np.ones_like(ids)[None],
            }
            states = self._session.run(None, feed)[0][0]
            for segment in range(segments[-1] + 1):
                row[segment] = states[segments == segment].mean(axis=0)
        return pooled.reshape(len(inputs), 2 * DIMENSIONS)


def _tuned_weights(graph: Path, delta: Mapping[str, NDArray[Any]]) -> dict[str, Floats]:
    """Return the matrices that the delta changes, and the word vectors that encoders share."""
    shared = word_vectors(graph)
    changed = [name for name in chain(*MATRICES) if f"{name}.down" in delta]
    weights = tensors(graph, changed) if changed else {}
    for name, base in weights.items():
        down, up = (delta[f"{name}.{part}"].astype(np.float32) for part in ("down", "up"))
        weights[name] = base + down @ up
    return weights | {_WORD_VECTORS: shared}


@cache
def word_vectors(graph: Path) -> Floats:
    """Return the encoder's input vector for each token. Every caller shares the one array."""
    return tensors(graph, [_WORD_VECTORS])[_WORD_VECTORS]


def tensors(graph: Path, names: Collection[str]) -> dict[str, Floats]:
    import onnx

    stored = onnx.load(graph).graph.initializer
    return {each.name: onnx.numpy_helper.to_array(each) for each in stored if each.name in names}


def load_encoder(
    models: Path | None, delta: Path | None = None, lean: bool = False
) -> Encoder | None:
    """Return the encoder, tuned by the delta file if given; None if it is absent or damaged."""
    if models is None or heads_status(models).state != "ready":
        return None
    return Encoder(models, dict(np.load(delta)) if delta else {}, lean)
