"""Tells a hook whether Codex has written anything lately. It imports next to nothing."""

import os
import time

_DAY_SECONDS = 86_400
_RECENT_DAYS = 7
_MAX_FILES = 256


def codex_home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.join(os.path.expanduser("~"), ".codex")


def newest_rollout_time() -> float:
    """Return when a rollout begun in the last week was last written, or 0.

    A session resumed after longer than that is left to the sweep.
    """
    sessions, now = os.path.join(codex_home(), "sessions"), time.time()
    newest, budget = 0.0, _MAX_FILES
    # From tomorrow, since Codex may have named the folder in another time zone.
    for age in range(-1, _RECENT_DAYS + 1):
        day = time.strftime("%Y/%m/%d", time.localtime(now - age * _DAY_SECONDS))
        folder = os.path.join(sessions, day)
        try:
            # Names begin with the time at which the session began.
            for name in sorted(os.listdir(folder), reverse=True)[:budget]:
                budget -= 1
                newest = max(newest, os.stat(os.path.join(folder, name)).st_mtime)
        except OSError:
            continue
    return newest
