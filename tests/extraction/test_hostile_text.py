"""Work is counted in calls, not timed. `benchmarks/extraction_speed.py` times the patterns too."""

import cProfile
import pstats

import pytest

from benchmarks.extraction_speed import SHAPES, extract_all
from memlora.kinds import MAX_MEMORY_CHARS
from memlora.models.extractor import load_extractor


def calls(shape, repeats):
    with cProfile.Profile() as profile:
        facts = extract_all(load_extractor(None), shape * repeats)
    assert all(0 < len(fact.text) <= MAX_MEMORY_CHARS for fact in facts)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", SHAPES)
def test_work_grows_no_faster_than_the_text(shape):
    repeats = max(40, 500 // len(shape))
    assert calls(shape, 3 * repeats) < 4 * calls(shape, repeats)
