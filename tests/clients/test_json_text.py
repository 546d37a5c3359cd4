import json

from hypothesis import given
from hypothesis import strategies as st

from memlora.clients.install.json_text import rewrite

TEXT = st.text(',:"{}[] aé', max_size=3)
VALUES = st.recursive(
    st.none() | st.integers(2, 9) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(TEXT, VALUES, max_size=3)
INDENTS = st.sampled_from([None, 0, 4, "\t"])


@given(OBJECTS, OBJECTS, INDENTS)
def test_the_result_holds_the_new_value(old, new, indent):
    assert json.loads(rewrite(json.dumps(old, indent=indent), new)) == new


@given(OBJECTS, VALUES, INDENTS)
def test_adding_and_removing_a_key_gives_the_same_text(old, value, indent):
    text = json.dumps(old, indent=indent)

    assert rewrite(rewrite(text, old | {"ours": value}), old) == text


def test_what_is_added_follows_the_files_style():
    text = '{\n\t"deny": ["a","b"],\n\t"n": 1.50\n}'
    new = {"deny": ["a", "b"], "n": 1.5, "ours": [1]}

    assert rewrite(text, new) == '{\n\t"deny": ["a","b"],\n\t"n": 1.50,\n\t"ours": [\n\t\t1\n\t]\n}'
