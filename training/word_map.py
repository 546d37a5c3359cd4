"""Fit the map from the encoder's input vectors to its output: `python -m training.word_map MODELS`."""

import sys
from pathlib import Path

import numpy as np

from memlora.models.encoder import load_encoder
from memlora.retrieval.word_vectors import MAP_FILE, input_vectors, unit

if __name__ == "__main__":
    models = Path(sys.argv[1])
    encoder = load_encoder(models) or sys.exit(f"{models} holds no encoder.")
    chosen, inputs = input_vectors(models)
    outputs = encoder.embed(chosen)
    fitted = np.linalg.lstsq(inputs, unit(outputs - outputs.mean(axis=0)), rcond=None)[0]
    np.save(MAP_FILE, fitted.astype(np.float16))
