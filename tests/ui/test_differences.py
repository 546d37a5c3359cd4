import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlora.ui.differences import differences


@pytest.mark.parametrize(
    ("one", "other", "marked"),
    [
        ("The hold lasts 10 minutes.", "the hold lasts 15 minutes.", [["10"], ["15"]]),
        ("Retry three times.", "Never retry three times.", [[], ["Never"]]),
        ("缓存改用集群", "缓存改用单机", [["集群"], ["单机"]]),
        ("Use tabs.", "Indent with four spaces.", [[], []]),
    ],
)
def test_only_a_small_difference_is_marked(one, other, marked):
    sides = differences(one, other)

    assert [[text for text, differs in runs if differs] for runs in sides] == marked


@given(st.text("ab 缓.\n", max_size=12), st.text("ab 缓.\n", max_size=12))
def test_both_texts_stay_whole(one, other):
    assert ["".join(text for text, _ in runs) for runs in differences(one, other)] == [one, other]
