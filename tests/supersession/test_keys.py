import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlora import kinds
from memlora.supersession.claims import Claim
from memlora.supersession.keys import decision_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The upload timeout is 30s.", "bump upload timeout to 2 minutes"),
        ("MAX_RETRIES=3", "Set MAX_RETRIES to 6."),
        ("Table names are plural.", "table names are singular"),
        ("上传超时是30秒", "上传超时改成两分钟"),
    ],
)
def test_two_values_of_one_setting_share_a_key(one, other):
    assert decision_key(one) == decision_key(other) is not None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The upload timeout is 30s.", "The download timeout is 30s."),
        ("The timeout is 30s in staging.", "The timeout is 30s in production."),
        ("pool_a holds 10 connections", "pool_b holds 10 connections"),
    ],
)
def test_siblings_have_keys_of_their_own(one, other):
    assert None is not decision_key(one) != decision_key(other)


@pytest.mark.parametrize(
    "text", ["We use Postgres.", "The timeout is not 30s.", "Retry 3 times for 10 seconds.", ""]
)
def test_only_one_plain_setting_has_a_key(text):
    assert decision_key(text) is None


@given(st.text(max_size=60), st.text("019.,:e-$ amps秒万点", max_size=20))
def test_any_text_can_be_judged(judge, words, numbers):
    older = Claim(kinds.DECISION, f"{numbers} {words}", kinds.USER, 1)
    newer = Claim(kinds.DECISION, older.text, kinds.USER, 2)
    other = Claim(kinds.DECISION, words, kinds.USER, 3)
    assert judge.relate(newer, [older, other])[0] == kinds.RESTATES
