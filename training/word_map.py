"""Fits the map from the encoder's input vector for a word to its output for that word."""

from pathlib import Path

import numpy as np

from memlora.models.encoder import Encoder
from memlora.retrieval.word_vectors import MAP_FILE, input_vectors, unit


def train(models: Path, encoder: Encoder) -> None:
    chosen, inputs = input_vectors(models)
    outputs = encoder.embed(chosen)
    fitted = np.linalg.lstsq(inputs, unit(outputs - outputs.mean(axis=0)), rcond=None)[0]
    np.save(MAP_FILE, fitted.astype(np.float16))
