"""Stops an agent in a workspace view before it edits outside the view's write paths.

This saves the agent's time, and trusts the view's label to do it. What may enter the trusted
state is decided later, by the sealed contract.
"""

import json
import os

LABEL = ".awbs-view.json"
_PATHS_SHOWN = 20


def refusal(folder: str, paths: list[str]) -> str | None:
    """Return why an agent working in `folder` must not edit these paths, or None if it may."""
    view = _view_holding(os.path.realpath(folder))
    if not view:
        return None
    with open(os.path.join(view, LABEL), "rb") as file:
        label = json.load(file)
    lanes = [os.path.normpath(os.path.join(view, path)) for path in label["writePaths"]]
    for path in paths:
        target = os.path.realpath(os.path.join(folder, path))
        if _is_within(target, view):
            is_stray = _is_reserved(target, view) or not any(_is_within(target, x) for x in lanes)
        else:
            # Scratch files and the client's own notes lie elsewhere, and are none of our business.
            is_stray = _is_within(target, label["projectRoot"]) or bool(_view_holding(target))
        if is_stray:
            return _reason(path, view, label["writePaths"])
    return None


def _view_holding(path: str) -> str | None:
    while not os.path.isfile(os.path.join(path, LABEL)):
        path, name = os.path.split(path)
        if not name:
            return None
    return path


def _is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(os.path.join(folder, ""))


def _is_reserved(target: str, view: str) -> bool:
    return any(_is_within(target, os.path.join(view, name)) for name in (LABEL, ".awbs", ".git"))


def _reason(path: str, view: str, write_paths: list[str]) -> str:
    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    allowed = f"only {quoted(write_paths[:_PATHS_SHOWN])}" if write_paths else "nothing"
    more = f" and the others listed in {LABEL}" if len(write_paths) > _PATHS_SHOWN else ""
    return (
        f"{quoted(path)} is outside the write paths of this workspace view, so the edit was not"
        f" made. In {quoted(view)} you may change {allowed}{more}; any other change makes the whole"
        " changeset invalid. If the task needs this file, tell the user."
    )
