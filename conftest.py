"""Every test, in `tests/` and `chaos/` alike, runs in a throwaway HOME."""

import os

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.fixtures"]

LEAKS = ("MEMLORA_HOME", "MEMLORA_MODELS", "MEMLORA_DISABLE", "CLAUDE_CONFIG_DIR", "CODEX_HOME")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    for name in (*LEAKS, "CLAUDE_PROJECT_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder
