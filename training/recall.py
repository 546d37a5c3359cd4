"""Makes all that prompt recall learns: `python -m training.recall MODELS`."""

import sys
from pathlib import Path

from memlora.errors import MemloraError
from memlora.models.encoder import load_encoder
from training import everyday_words, relevance, word_map


def train(data: Path | None, models: Path) -> None:
    """Seeded. It needs no outside `data`, and each step reads what those before it wrote."""
    encoder = load_encoder(models)
    if encoder is None:
        raise MemloraError(f"{models} holds no encoder. Run `memlora install-heads`.")
    everyday_words.train(models)
    word_map.train(models, encoder)
    relevance.train(models, encoder)


if __name__ == "__main__":
    train(None, Path(sys.argv[1]))
