"""`.memlora/config.toml`. Hooks cannot afford `tomllib`, so parsed settings are cached."""

import json
import os
import zlib

from memlora.errors import MemloraError
from memlora.files import write_atomically
from memlora.locations import make_private_folder, memlora_home

GUARD_MODES = ("pause", "warn", "off")
MAX_CONFIG_BYTES = 100_000


class Settings:
    project_identity: str = ""
    capture: bool = True
    session_block: bool = True
    prompt_recall: bool = True
    guard: str = "pause"
    read_gate: bool = True
    learn_from_scripts: bool = False
    last_session: bool = True
    upkeep: bool = True
    tidy_reminder: bool = True
    block_tokens: int = 1500
    code_map_tokens: int = 300
    worker_idle_seconds: int = 30

    def __init__(self, /, **values: object) -> None:
        known = values.keys() & Settings.__annotations__.keys()
        self.__dict__.update((key, values[key]) for key in known)
        # The keys that this version ignores: a typo, or a later version's setting.
        self.unknown = sorted(values.keys() - known)


def load_settings(path: str) -> Settings:
    status = os.stat(path)
    stamp = [path, status.st_mtime_ns, status.st_ctime_ns, status.st_size]
    cache = os.path.join(memlora_home(), "settings", f"{zlib.crc32(os.fsencode(path)):08x}.json")
    try:
        with open(cache, "rb") as file:
            cached_stamp, values = json.load(file)
        if cached_stamp == stamp:
            return Settings(**values)
    except (OSError, ValueError, TypeError):
        pass
    values = _parse(path, status.st_size)
    try:
        make_private_folder(os.path.dirname(cache))
        write_atomically(cache, json.dumps([stamp, values], default=str).encode())
    except OSError:
        pass  # A read-only home only makes the next hook slower.
    return Settings(**values)


def _parse(path: str, size: int) -> dict[str, object]:
    import tomllib

    if size > MAX_CONFIG_BYTES:
        raise MemloraError(f"{path} is over {MAX_CONFIG_BYTES} bytes. Remove what is no setting.")
    try:
        with open(path, encoding="utf-8-sig") as file:
            values = {key.lower(): value for key, value in tomllib.loads(file.read()).items()}
    except (ValueError, RecursionError) as error:
        raise MemloraError(f"Cannot parse {path}: {error}. Fix it, as UTF-8 TOML.") from error
    if isinstance(values.get("guard"), str):
        values["guard"] = values["guard"].lower()
    for key in values.keys() & Settings.__annotations__.keys():
        if wanted := _unmet_expectation(key, values[key]):
            raise MemloraError(f"In {path}, `{key}` is {values[key]!r}. Make it {wanted}.")
    return values


def _unmet_expectation(key: str, value: object) -> str | None:
    if key == "guard":
        return None if value in GUARD_MODES else '"pause", "warn" or "off"'
    kind = Settings.__annotations__[key]
    if kind is int:
        return None if type(value) is int and value >= 0 else "a whole number, 0 or more"
    return None if type(value) is kind else "true or false" if kind is bool else "a quoted text"
