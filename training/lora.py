"""Fine-tunes the pinned encoder with LoRA, and exports a delta that `load_encoder` applies.

The weights come from the installed ONNX file and the tokens from the runtime's tokenizer, so
training and the product cannot drift apart.
"""

import random
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from memlora.models.encoder import DIMENSIONS, LAYERS, MATRICES, Input, Tokenizer
from memlora.models.heads import GRAPH

HEADS = 12
PARTS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
LORA_SCALE = 2.0

Batch = TypeVar("Batch")
# Given a batch's logits and the positions of its examples, returns the loss.
Loss = Callable[[Tensor, Tensor], Tensor]


class Classifier(nn.Module):
    """The encoder, with LoRA on its top `tuned_layers`, under a linear head."""

    def __init__(
        self,
        models: Path,
        classes: int,
        *,
        rank: int = 8,
        tuned_layers: int = LAYERS,
        max_tokens: int = 96,
        seed: int = 0,
    ) -> None:
        super().__init__()
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        self.max_tokens = max_tokens
        self.tokenize = Tokenizer(models, max_tokens)
        self.base = {
            tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
            for tensor in onnx.load(models / GRAPH.name).graph.initializer
        }
        self.down, self.up = nn.ParameterDict(), nn.ParameterDict()
        for name in (name for layer in MATRICES[LAYERS - tuned_layers :] for name in layer):
            rows, columns = self.base[name].shape
            self.down[name] = nn.Parameter(torch.randn(rows, rank) / rows**0.5)
            self.up[name] = nn.Parameter(torch.zeros(rank, columns))
        self.head = nn.Linear(2 * DIMENSIONS, classes)

    def forward(self, tokens: Sequence[np.ndarray]) -> Tensor:
        return self.head(self.pooled(tokens).flatten(1))

    def pooled(self, tokens: Sequence[np.ndarray]) -> Tensor:
        """Return the mean state of each input's two segments."""
        padded = nn.utils.rnn.pad_sequence([torch.tensor(t.T) for t in tokens], batch_first=True)
        ids, segments = padded.unbind(dim=2)
        real = ids != 0
        states = (
            self.base["embeddings.word_embeddings.weight"][ids]
            + self.base["embeddings.token_type_embeddings.weight"][segments]
            + self.base["embeddings.position_embeddings.weight"][: ids.shape[1]]
        )
        # Only attention needs the padding, which elsewhere would cost as much as text.
        states = self._normalize(states[real], "embeddings")
        for layer in range(LAYERS):
            states = self._layer(states, real, layer)
        members = torch.stack([real & (segments == 0), segments == 1], dim=1).float()
        return members @ _pad(states, real) / members.sum(dim=2, keepdim=True).clamp(min=1)

    def _layer(self, states: Tensor, real: Tensor, layer: int) -> Tensor:
        def project(inputs: Tensor, part: int) -> Tensor:
            name = MATRICES[layer][part]
            bias = self.base[f"encoder.layer.{layer}.{PARTS[part]}.bias"]
            outputs = functional.linear(inputs, self.base[name].T, bias)
            if name in self.down:
                outputs = outputs + (LORA_SCALE * (inputs @ self.down[name])) @ self.up[name]
            return outputs

        query, key, value = (
            _pad(project(states, part), real).unflatten(2, (HEADS, -1)).transpose(1, 2)
            for part in range(3)
        )
        attended = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
        states = states + project(attended.transpose(1, 2).flatten(2)[real], 3)
        states = self._normalize(states, f"encoder.layer.{layer}.attention.output")
        states = states + project(functional.gelu(project(states, 4)), 5)
        return self._normalize(states, f"encoder.layer.{layer}.output")

    def _normalize(self, states: Tensor, prefix: str) -> Tensor:
        weight, bias = (self.base[f"{prefix}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, (DIMENSIONS,), weight, bias, eps=1e-12)

    def fit(
        self,
        epochs: Sequence[Sequence[int]],
        inputs: Mapping[int, Input],
        loss: Loss,
        *,
        rate: float = 1e-3,
        batch_size: int = 16,
        seed: int = 0,
    ) -> None:
        """Train on `inputs`; each of `epochs` lists the positions that one pass visits."""
        tokens = {at: self.tokenize(text) for at, text in inputs.items()}
        shuffler = random.Random(seed)
        batches = [b for epoch in epochs for b in _batches(epoch, tokens, batch_size, shuffler)]
        self.descend(
            batches,
            lambda batch: loss(self([tokens[at] for at in batch]), torch.tensor(batch)),
            rate,
        )

    def descend(
        self, batches: Sequence[Batch], loss: Callable[[Batch], Tensor], rate: float
    ) -> None:
        """Take one optimizer step for each batch."""
        optimizer = torch.optim.AdamW(self.parameters(), lr=rate)
        steps = len(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (0.06 * steps), 1 - step / steps)
        )
        recent = []
        for step, batch in enumerate(batches, 1):
            error = loss(batch)
            error.backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            recent.append(error.item())
            if step % 50 == 0:
                print(f"step {step}/{steps}: loss {np.mean(recent[-50:]):.3f}", file=sys.stderr)

    def export(self, path: Path) -> None:
        arrays = {"head": self.head.weight, "bias": self.head.bias}
        for name in self.down:
            arrays[f"{name}.down"] = self.down[name].half()
            arrays[f"{name}.up"] = (LORA_SCALE * self.up[name]).half()
        saved = {name: array.detach().numpy() for name, array in arrays.items()}
        np.savez_compressed(path, max_tokens=self.max_tokens, **saved)


def _pad(states: Tensor, real: Tensor) -> Tensor:
    return states.new_zeros(*real.shape, DIMENSIONS).index_put((real,), states)


def _batches(
    positions: Sequence[int], tokens: Mapping[int, np.ndarray], size: int, shuffler: random.Random
) -> list[list[int]]:
    """Group inputs of about one length, to keep attention cheap."""
    ordered = sorted(positions, key=lambda at: tokens[at].shape[1] + 4 * shuffler.random())
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    shuffler.shuffle(batches)
    return batches
