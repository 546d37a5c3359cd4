"""The encoder for other languages. It is 480 MB, so these use a small one with random weights."""

import numpy as np
import pytest
from safetensors.numpy import save_file

from memlora.extraction.features import Passage
from memlora.models import blend, multilingual
from memlora.models.encoder import DIMENSIONS
from memlora.models.lexical import LexicalClassifier
from memlora.text.split import split

SHAPES = {
    **{f"attention.self.{part}": (DIMENSIONS, DIMENSIONS) for part in ("query", "key", "value")},
    "attention.output.dense": (DIMENSIONS, DIMENSIONS),
    "intermediate.dense": (8, DIMENSIONS),
    "output.dense": (DIMENSIONS, 8),
    "attention.output.LayerNorm": (DIMENSIONS,),
    "output.LayerNorm": (DIMENSIONS,),
}


@pytest.fixture
def encoder(tmp_path, heads, monkeypatch):
    monkeypatch.setattr(multilingual, "LAYERS", 1)
    shapes = {f"encoder.layer.0.{name}": shape for name, shape in SHAPES.items()}
    shapes["embeddings.LayerNorm"] = (DIMENSIONS,)
    for name, rows in (("word", 30_522), ("position", 64), ("token_type", 2)):
        shapes[f"embeddings.{name}_embeddings"] = (rows, DIMENSIONS)
    dice, folder = np.random.default_rng(0), tmp_path / "multilingual"
    weights = {
        f"{name}.weight": dice.random(shape, np.float32) / 9 for name, shape in shapes.items()
    }
    weights |= {f"{name}.bias": np.zeros(shape[0], np.float32) for name, shape in shapes.items()}
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    (folder / "tokenizer.json").write_bytes((heads / "tokenizer.json").read_bytes())
    return multilingual.MultilingualEncoder(tmp_path)


def test_it_rates_other_languages_and_leaves_english_alone(encoder):
    lexical = LexicalClassifier.load()
    both = blend.BlendedClassifier(
        lexical, blend.multilingual(multilingual.MultilingualRater(encoder))
    )
    passage = Passage("user", split("Never log phone numbers.\n日志里绝对不要记录手机号。"))

    changed = [a != b for a, b in zip(lexical.rate(passage), both.rate(passage), strict=True)]

    assert changed == [False, True]


def test_an_import_in_another_language_offers_it(local, monkeypatch):
    monkeypatch.setattr("memlora.workers.process.drain", lambda project: local.drain())
    local.say([{"role": "user", "text": "Never log phone numbers."}])
    assert "--multilingual" not in local.run("import").stdout

    local.say([{"role": "user", "text": f"第{number}个仓库只发冷链商品"} for number in range(6)])
    assert "install-heads --multilingual" in local.run("import").stdout
