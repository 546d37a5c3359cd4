from pathlib import Path

import pytest

from memlora.actions.setup import config_template
from memlora.errors import MemloraError
from memlora.settings import Settings, load_settings

DOCS = Path(__file__).parents[2] / "docs"


def load(tmp_path, content):
    path = tmp_path / "config.toml"
    path.write_bytes(content)
    return load_settings(str(path))


@pytest.mark.parametrize(
    "content",
    [
        b'guard = "warn"\nblock_tokens = 900\n',
        b'\xef\xbb\xbfguard = "warn"\r\n\r\n\r\nblock_tokens = 900',
        b'Guard = "WARN"\nBLOCK_TOKENS = 900\n',
    ],
)
def test_settings_as_people_save_them(tmp_path, content):
    settings = load(tmp_path, content)

    assert (settings.guard, settings.block_tokens, settings.read_gate) == ("warn", 900, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"guard = warn", "Cannot parse"),
        (b'guard = "loud"', '"pause", "warn" or "off"'),
        (b"block_tokens = -1", "whole number"),
        (b'read_gate = "no"', "true or false"),
        ("guard = 'off'".encode("utf-16"), "UTF-8"),
        (b"a = " + b"[" * 9000, "Cannot parse"),
        (b"#" * 200_000, "bytes"),
    ],
    ids=range(7),
)
def test_bad_settings_name_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(MemloraError, match=r"config\.toml") as refusal:
        load(tmp_path, content)

    assert cause in str(refusal.value)


def test_an_edit_is_seen_despite_the_cache(tmp_path):
    assert load(tmp_path, b"block_tokens = 1").block_tokens == 1
    assert load(tmp_path, b"block_tokens = 22").block_tokens == 22


def test_template_shows_the_real_defaults(tmp_path):
    lines = config_template().splitlines()[1:]
    settings = load(tmp_path, b"\n".join(line.removeprefix(b"# ") for line in lines))

    defaults = {name: getattr(Settings, name) for name in Settings.__annotations__}
    assert vars(settings) == defaults | {"unknown": []}


def test_any_other_key_is_only_noted(tmp_path):
    settings = load(tmp_path, b"self = 1\nunknown = 2\n[memlora]\ncapture = false")

    assert (settings.unknown, settings.capture) == (["memlora", "self", "unknown"], True)


@pytest.mark.parametrize("setting", Settings.__annotations__)
def test_setting_is_documented(setting):
    assert f"`{setting}`" in (DOCS / "configuration.md").read_text(encoding="utf-8")
