"""The files that memlora has a part in, and the plans for putting it in and taking it out."""

import contextlib
import json
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from memlora.clients import CLIENTS
from memlora.clients.install.formats import WholeFile
from memlora.clients.install.launcher import Launcher
from memlora.clients.install.repository import find_repository, is_tracked, is_tracked_link_outward
from memlora.clients.install.rewrites import Rewrite, apply, plan_rewrite
from memlora.clients.install.targets import Target
from memlora.clients.records import Record, mapping, parse, sequence

# Lists what was already there but empty, which `uninstall` could not tell from what `init` made.
RECEIPT = ".memlora/installed.json"


@dataclass
class Plan:
    root: Path
    changes: dict[Target, Rewrite] = field(default_factory=dict)
    bookkeeping: list[Rewrite] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def carry_out(self) -> None:
        apply([*self.bookkeeping, *self.changes.values()])
        for target, change in self.changes.items():
            if change.is_needed and change.after is None:
                self._remove_empty_folders(target.name)

    def _remove_empty_folders(self, name: str) -> None:
        with contextlib.suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (self.root / folder).rmdir()


def targets() -> list[Target]:
    return [target for client in CLIENTS for target in client.targets()]


def has_hooks(root: Path) -> bool:
    files = (root / target.name for target in targets() if target.hooks)
    return any(file.is_file() and b"memlora hook " in file.read_bytes() for file in files)


def plan_install(root: Path) -> Plan:
    plan, excluded, kept = Plan(root), [], _read_receipt(root)
    for target in targets():
        if is_tracked_link_outward(root, target.name):
            plan.notes.append(f"Skipped {target.name}: a tracked link leads out of the project.")
            continue
        launcher = Launcher(root, is_tracked(root / target.name))
        change = plan_rewrite(root / target.name, partial(target.format.add, launcher=launcher))
        if isinstance(target.format, WholeFile) and _is_anothers(target.format, change):
            plan.notes.append(f"Kept your own {target.name}.")
            continue
        plan.changes[target] = change
        if change.before is not None and (empty := target.format.empty_parts(change.old_text)):
            kept[target.name] = sorted({*sequence(kept.get(target.name)), *empty})
        if launcher.is_shared and target.launches:
            plan.notes.append(
                f"Git tracks {target.name}, so it runs `memlora` from PATH, "
                "and names nothing on this machine."
            )
        elif not launcher.is_shared and not target.is_for_git:
            excluded.append(target.name)
    if kept:
        receipt = json.dumps({"version": 1, "kept": kept})
        plan.bookkeeping.append(plan_rewrite(root / RECEIPT, lambda _: receipt))
        excluded.append(RECEIPT)
    if repository := find_repository(root):
        add = partial(repository.exclusions(excluded).add, launcher=Launcher(root, False))
        plan.bookkeeping.append(plan_rewrite(repository.exclude_file, add))
    return plan


def plan_uninstall(root: Path) -> Plan:
    plan, kept = Plan(root), _read_receipt(root)
    for target in targets():
        if not is_tracked_link_outward(root, target.name):
            keep = sequence(kept.get(target.name))
            remove = partial(target.format.remove, keep=keep)
            plan.changes[target] = plan_rewrite(root / target.name, remove, keep_empty="" in keep)
    plan.bookkeeping.append(plan_rewrite(root / RECEIPT, lambda _: ""))
    if repository := find_repository(root):
        remove = partial(repository.exclusions([]).remove, keep=())
        plan.bookkeeping.append(plan_rewrite(repository.exclude_file, remove, keep_empty=True))
    return plan


def install_hooks(folder: Path) -> list[Path]:
    """Register only the hooks, in a folder outside git. Return the files they are in."""
    launcher = Launcher(folder, is_shared=False)
    changes = [
        plan_rewrite(folder / target.name, partial(target.hooks.add, launcher=launcher))
        for target in targets()
        if target.hooks
    ]
    apply(changes)
    return [change.path for change in changes]


def _is_anothers(ours: WholeFile, change: Rewrite) -> bool:
    return bool(change.old_text.strip()) and ours.mark not in change.old_text


def _read_receipt(root: Path) -> Record:
    path = root / RECEIPT
    return mapping(mapping(parse(path.read_bytes())).get("kept")) if path.exists() else {}
