"""The files that memlora has a part in, and the plans for putting it in and taking it out."""

import contextlib
import json
import shutil
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from memlora.clients import CLIENTS
from memlora.clients.install import presence, repository
from memlora.clients.install.formats import WholeFile
from memlora.clients.install.launcher import Launcher
from memlora.clients.install.repository import RefusedError, Repository, is_tracked
from memlora.clients.install.rewrites import Rewrite, apply, plan_rewrite
from memlora.clients.install.targets import Place, Target
from memlora.clients.records import Record, mapping, parse, sequence, string
from memlora.locations import make_private_folder, memlora_home
from memlora.project import checkout_top, main_checkout

# Lists what `uninstall` could not work out: what was already there but empty, which looks like
# what `init` made; and the files in subfolders.
RECEIPT = ".memlora/installed.json"


@dataclass
class Plan:
    root: Path
    changes: dict[Place, Rewrite] = field(default_factory=dict)
    bookkeeping: list[Rewrite] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def label(self, place: Place) -> str:
        is_inside = place.path.is_relative_to(self.root)
        return (place.path.relative_to(self.root) if is_inside else place.path).as_posix()

    def carry_out(self) -> None:
        apply([*self.bookkeeping, *self.changes.values()])
        for place, change in self.changes.items():
            if change.is_needed and change.after is None:
                with contextlib.suppress(OSError):
                    for folder in Path(place.target.name).parents[:-1]:
                        (place.folder / folder).rmdir()


def targets() -> list[Target]:
    return [target for client in CLIENTS for target in client.targets()]


def has_hooks(root: Path) -> bool:
    return any(presence.has_hooks(client, str(root)) for client in CLIENTS)


def is_registered_for_user() -> bool:
    return any(place.is_for_every_folder for client in CLIENTS for place in client.user_places())


def plan_install(root: Path, start: Path | None = None) -> Plan:
    """Set up the root, and whatever else a client needs that is started there or in `start`."""
    plan, receipt, private = Plan(root), _read_receipt(root / RECEIPT), []
    further = [*_recorded(root, receipt), *_lacking(root, root), *_lacking(root, start or root)]
    for place in dict.fromkeys([*(Place(root, target) for target in targets()), *further]):
        launcher = Launcher(root, is_tracked(place.path))
        if not _plan_addition(plan, place, launcher):
            continue
        if launcher.is_shared and place.target.launches:
            plan.notes.append(
                f"Git tracks {plan.label(place)}, so it runs `memlora` from PATH, "
                "and names nothing on this machine."
            )
        elif not launcher.is_shared and not place.target.is_for_git:
            private.append((place.folder, place.target.name))
    inside = {plan.label(place) for place in further if place.folder.is_relative_to(root)}
    if _plan_receipt(plan, root / RECEIPT, receipt, sorted(inside)):
        private.append((root, RECEIPT))
    for checkout, paths in _by_checkout(root, private).items():
        add = partial(checkout.exclusions(paths).add, launcher=Launcher(root, False))
        plan.bookkeeping.append(plan_rewrite(checkout.exclude_file, add))
    if checkout_top(str(root)) and not shutil.which("git"):
        plan.notes.append("Git is not on PATH. Commit none of the files that name this machine.")
    return plan


def plan_uninstall(root: Path, start: Path | None = None) -> Plan:
    plan, receipt = Plan(root), _read_receipt(root / RECEIPT)
    near = [*_recorded(root, receipt), *_lacking(root, start or root)]
    places = [Place(root, target) for target in targets()]
    places += [place for place in near if place.folder.is_relative_to(root)]
    with contextlib.suppress(RefusedError):
        places += _borrowed(root)
        for checkout in _by_checkout(root, [(p.folder, p.target.name) for p in places]):
            remove = partial(checkout.exclusions([]).remove, keep=())
            plan.bookkeeping.append(plan_rewrite(checkout.exclude_file, remove, keep_empty=True))
    for place in places:
        with contextlib.suppress(RefusedError):
            if not repository.is_tracked_link_outward(place.folder, place.target.name):
                _plan_removal(plan, place, receipt)
    plan.bookkeeping.append(plan_rewrite(root / RECEIPT, lambda _: ""))
    return plan


def plan_user_install() -> Plan:
    """Register once for every folder, in the clients' own settings."""
    plan = Plan(Path(memlora_home()))
    for client in CLIENTS:
        for place in client.user_places():
            launcher = Launcher(plan.root, is_shared=False, user_of=client.name)
            add = partial(place.target.format.add, launcher=launcher)
            plan.changes[place] = plan_rewrite(place.path, add)
            if is_tracked(place.path):
                plan.notes.append(
                    f"Git tracks {place.path}, which now names this machine's Python."
                )
    if _plan_receipt(plan, _user_receipt(), _read_receipt(_user_receipt()), []):
        make_private_folder(memlora_home())
    return plan


def plan_user_uninstall() -> Plan:
    plan, receipt = Plan(Path(memlora_home())), _read_receipt(_user_receipt())
    for client in CLIENTS:
        for place in client.user_places():
            _plan_removal(plan, place, receipt)
    plan.bookkeeping.append(plan_rewrite(_user_receipt(), lambda _: ""))
    return plan


def _plan_addition(plan: Plan, place: Place, launcher: Launcher) -> bool:
    """Add our part, or else a note on why the file must stay as it is."""
    (folder, target), label = place, plan.label(place)
    if repository.is_tracked_link_outward(folder, target.name):
        plan.notes.append(f"Skipped {label}: a tracked link leads out of the project.")
    elif link := repository.link_as_text(folder, target.name):
        plan.notes.append(f"Skipped {label}: {link} is a link that git checked out as text.")
    elif hidden := target.hides(folder):
        plan.notes.append(f"Left {label} out, since it could hide your {hidden} from a client.")
        _plan_removal(plan, place, _read_receipt(plan.root / RECEIPT))
    else:
        change = plan_rewrite(place.path, partial(target.format.add, launcher=launcher))
        if not (isinstance(target.format, WholeFile) and _is_anothers(target.format, change)):
            plan.changes[place] = change
            return True
        plan.notes.append(f"Kept your own {label}.")
    return False


def _plan_removal(plan: Plan, place: Place, receipt: Record) -> None:
    # A file without our name need not even parse.
    if place.path.is_file() and b"memlora" in place.path.read_bytes():
        keep = sequence(mapping(receipt.get("kept")).get(plan.label(place)))
        remove = partial(place.target.format.remove, keep=keep)
        plan.changes[place] = plan_rewrite(place.path, remove, keep_empty="" in keep)


def _lacking(root: Path, start: Path) -> list[Place]:
    """Return the files that a client started there needs, since it does not read the root's."""
    places = []
    for target in targets():
        folders = [Path(folder) for folder in target.reach(str(start))] if target.reach else [root]
        if root not in folders:
            inside = (folder for folder in folders if folder.is_relative_to(root))
            is_served = target.hooks and has_hooks(folders[0])
            places.append(Place(folders[0] if is_served else next(inside, folders[0]), target))
    return places


def _recorded(root: Path, receipt: Record) -> list[Place]:
    places = [
        Place((root / label.removesuffix(target.name)).resolve(), target)
        for label in map(string, sequence(receipt.get("also")))
        for target in targets()
        if target.reach and label.endswith(f"/{target.name}")
    ]
    return [p for p in places if p.folder.is_dir() and p.folder.is_relative_to(root)]


def _borrowed(root: Path) -> list[Place]:
    """Return the main checkout's hooks, if they are there for this worktree alone."""
    main, others = Path(main_checkout(str(root))), repository.other_checkouts(root)
    is_needed = any(presence.has_server(c, str(folder)) for c in CLIENTS for folder in others)
    return [] if main == root or is_needed else [Place(main, t) for t in targets() if t.hooks]


def _by_checkout(root: Path, files: list[tuple[Path, str]]) -> dict[Repository, list[str]]:
    """Sort files by the exclude file that can hide them: a submodule has its own."""
    folders = dict.fromkeys([root, *(folder for folder, _ in files)])
    found = {folder: repository.find_repository(folder) for folder in folders}
    own = found[root]
    paths: dict[Repository, list[str]] = {own: []} if own else {}
    for folder, name in files:
        if checkout := found[folder]:
            is_own = own and own.exclude_file == checkout.exclude_file
            key = own if own and is_own else replace(checkout, prefix="")
            paths.setdefault(key, []).append(checkout.prefix + name)
    return {checkout: list(dict.fromkeys(names)) for checkout, names in paths.items()}


def _is_anothers(ours: WholeFile, change: Rewrite) -> bool:
    return bool(change.old_text.strip()) and ours.mark not in change.old_text


def _plan_receipt(plan: Plan, path: Path, old: Record, also: list[str]) -> bool:
    """Say whether there is anything to note."""
    kept = mapping(old.get("kept"))
    for place, change in plan.changes.items():
        if change.before is not None and (
            empty := place.target.format.empty_parts(change.old_text)
        ):
            kept[plan.label(place)] = sorted({*sequence(kept.get(plan.label(place))), *empty})
    if kept or also:
        receipt = json.dumps({"version": 1, "kept": kept} | ({"also": also} if also else {}))
        plan.bookkeeping.append(plan_rewrite(path, lambda _: receipt))
    return bool(kept or also)


def _read_receipt(path: Path) -> Record:
    return mapping(parse(path.read_bytes())) if path.exists() else {}


def _user_receipt() -> Path:
    return Path(memlora_home(), "installed.json")
