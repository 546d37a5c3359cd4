"""Tells an agent in a workspace view its write paths, and stops it before it edits outside them.

This saves the agent's time, and trusts the view's label to do it. What may enter the trusted
state is decided later, by the sealed contract.
"""

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LABEL = ".awbs-view.json"
_PATHS_SHOWN = 20
_BRIEFING_PATH_BYTES = 200


def briefing(folder: str) -> str:
    """Return what an agent that starts in this folder must know of its view; "" outside one."""
    view = _view_holding(os.path.realpath(folder))
    if not view:
        return ""
    try:
        label = _label_of(view)
        write, read = _some(label["writePaths"]), _some(label["readPaths"])
    except (OSError, ValueError, LookupError, TypeError):  # `collect` says how to mend it.
        return ""
    lane = f"Your write paths, from its root: {write}." if write else "It has no write paths."
    return (
        f"You are in a workspace view: a copy of part of the project, rooted where {LABEL} lies."
        f" {lane}{f' Also copied, to read: {read}.' if read else ''} A change outside the write"
        " paths, by any tool or command, makes all of your work invalid; if the task needs one,"
        " tell the user. Git works here against the view's base, and its commits stay here. Your"
        " work is collected from the files as you leave them, committed or not."
    )


def refusal(folder: str, paths: list[str]) -> str | None:
    """Return why an agent working in `folder` must not edit these paths, or None if it may."""
    view = _view_holding(os.path.realpath(folder))
    if not view:
        return None
    label = _label_of(view)
    lanes = [os.path.normpath(os.path.join(view, path)) for path in label["writePaths"]]
    for path in paths:
        target = os.path.realpath(os.path.join(folder, path))
        for name in label.get("submodules", ()):
            if _is_within(target, os.path.normpath(os.path.join(view, name))):
                return (
                    f"{_quoted(path)} is inside the submodule {_quoted(name)}, so the edit was not"
                    " made: a changeset cannot carry it. If the task needs it, tell the user."
                )
        if _is_within(target, view):
            is_stray = _is_reserved(target, view) or not any(_is_within(target, x) for x in lanes)
        else:
            # Scratch files and the client's own notes lie elsewhere, and are none of our business.
            is_stray = _is_within(target, label["projectRoot"]) or bool(_view_holding(target))
        if is_stray:
            return _reason(path, view, label["writePaths"])
    return None


def _label_of(view: str) -> "dict[str, Any]":
    with open(os.path.join(view, LABEL), "rb") as file:
        return dict(json.load(file))


def _some(paths: list[str]) -> str:
    """Name as many paths as fit, quoted so that none can pass for an instruction."""
    shown: list[str] = []
    for path in paths:
        name = '"." (everything)' if path == "." else _quoted(path)
        if len(", ".join([*shown, name]).encode(errors="replace")) <= _BRIEFING_PATH_BYTES:
            shown.append(name)
    more = len(paths) - len(shown)
    return ", ".join([*shown, f"{more} more listed in {LABEL}"] if more else shown)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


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
    allowed = f"only {_quoted(write_paths[:_PATHS_SHOWN])}" if write_paths else "nothing"
    more = f" and the others listed in {LABEL}" if len(write_paths) > _PATHS_SHOWN else ""
    return (
        f"{_quoted(path)} is outside the write paths of this workspace view, so the edit was not"
        f" made. In {_quoted(view)} you may change {allowed}{more}; any other change makes the"
        " whole changeset invalid. If the task needs this file, tell the user."
    )
