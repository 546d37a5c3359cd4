"""What sets the encoder tier apart from the lexical one."""

import numpy as np
import pytest

from memlora.extraction.features import Passage
from memlora.models.blend import DELTA, MAX_ENCODED, BlendedClassifier, english
from memlora.models.encoder import load_encoder
from memlora.models.lexical import PLAIN, WEIGHTS, LexicalClassifier
from memlora.text.split import split


@pytest.fixture(scope="module")
def lexical():
    return LexicalClassifier.load()


@pytest.fixture(scope="module")
def blend(lexical, heads):
    return BlendedClassifier(lexical, english(load_encoder(heads, DELTA)))


def revised(blend, lexical, role, text):
    """Return the sentences that the encoder had a say in."""
    passage = Passage(role, split(text))
    pairs = zip(passage.sentences, lexical.rate(passage), blend.rate(passage), strict=True)
    return [sentence.text for sentence, first, second in pairs if first != second]


def test_only_plausible_sentences_are_encoded(blend, lexical):
    fact = "The upload limit is now 50 MB."
    assert revised(blend, lexical, "assistant", f"Let me run the tests. {fact}") == [fact]


def test_a_long_message_costs_a_bounded_number_of_encodings(blend, lexical):
    text = "\n".join(f"We never accept uploads over {size} MB." for size in range(100))
    assert len(revised(blend, lexical, "assistant", text)) == MAX_ENCODED["assistant"]


def test_chinese_and_japanese_stay_with_the_lexical_tier(blend, lexical):
    assert revised(blend, lexical, "user", "缓存改用 Redis。金額は必ず整数で保存すること。") == []


def test_the_delta_tells_a_decision_from_progress_talk(heads):
    inputs = [("We use Postgres for billing.", "user"), ("Let me check the logs.", "assistant")]
    assert np.sign(load_encoder(heads, DELTA).logits(inputs)[:, PLAIN]).tolist() == [1, -1]


def test_the_shipped_weights_stay_under_ten_megabytes():
    package = WEIGHTS.parents[2]
    assert 0 < sum(path.stat().st_size for path in package.rglob("*.np[yz]")) < 10_000_000
