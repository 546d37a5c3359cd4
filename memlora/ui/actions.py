"""What the page's forms change. Each answers with one line that names the memories it bore on."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from memlora import clock, kinds
from memlora.actions import explicit, linking
from memlora.actions.entries import checked_traits
from memlora.actions.undo import Undone, redo, undo
from memlora.display import printable
from memlora.errors import MemloraError
from memlora.models.toolkit import Toolkit
from memlora.project import Project
from memlora.store import reading
from memlora.store.database import Store
from memlora.store.opening import writing_all

MAX_FORM_BYTES = 100_000
MAX_NAMED, MAX_NAME_CHARS = 3, 90
CLIENT = "ui"

Form = dict[str, str]


class Done(NamedTuple):
    message: str
    row: str = ""  # the memory that the page should select


class Actions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._toolkit = Toolkit()
        self._one_at_a_time = threading.Lock()  # The toolkit must load its models only once.

    def route(self) -> Route:
        return Route("/change", self._answer, methods=["POST"])

    async def _answer(self, request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_FORM_BYTES:
                return PlainTextResponse("That is far too long for a memory.", 413)
        fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
        ids = [value for name, value in fields if name == "id"]
        try:
            done = await run_in_threadpool(self._write, dict(fields), ids)
        except MemloraError as error:
            return PlainTextResponse(printable(str(error)), 400)
        except (sqlite3.DatabaseError, OSError) as error:
            return PlainTextResponse(f"The store failed: {error}. Run `memlora doctor`.", 500)
        return PlainTextResponse(printable(done.message), headers={"Memlora-Row": done.row})

    def _write(self, form: Form, ids: list[str]) -> Done:
        traits = _traits(form)
        is_personal = traits.get("scope") == kinds.PERSONAL
        with self._one_at_a_time, writing_all(self._project, is_personal) as stores:
            match form:
                case {"do": "remember", "text": text}:
                    return self._remember(stores[-1 if is_personal else 0], text, traits)
                case {"do": "correct", "id": memory}:
                    return self._correct(stores, memory, form.get("text"), traits)
                case {"do": "choose" | "keep_both" | "uphold", "id": _}:
                    return Done(_review(stores, form))
                case {"do": "keep" | "pin" | "forget" as change, "id": _}:
                    return Done(_change_each(stores, change, ids))
                case {"do": "undo"}:
                    return _taken("Undid", undo(stores))
                case {"do": "redo"}:
                    return _taken("Redid", redo(stores))
        raise MemloraError("The page asked for an unknown change. Reload it.")

    def _remember(self, store: Store, text: str, traits: explicit.Traits) -> Done:
        began = clock.now()
        memory = explicit.remember(store, self._toolkit, text, None, CLIENT, traits)
        return Done(_stored("Remembered", store, memory, began), memory)

    def _correct(
        self, stores: Sequence[Store], reference: str, text: str | None, traits: explicit.Traits
    ) -> Done:
        ((store, old),) = explicit.held(stores, [reference])
        scopes = {old["scope"], traits.get("scope", old["scope"])}
        if len(scopes) > 1 and kinds.PERSONAL in scopes:
            return self._move(stores, reference, text, traits)
        began = clock.now()
        memory = explicit.correct(store, self._toolkit, old["id"], text, None, CLIENT, traits)
        is_retired = old["status"] in (kinds.REPLACED, kinds.FORGOTTEN)
        return Done(_stored("Restored" if is_retired else "Saved", store, memory, began))

    def _move(
        self, stores: Sequence[Store], reference: str, text: str | None, traits: explicit.Traits
    ) -> Done:
        """Take a memory to the other store, with all that a correction would keep."""
        ((source, old),) = explicit.held(stores, [reference])
        kept = explicit.correction(source, old, text, {}, CLIENT)
        if kept.file:
            raise MemloraError(f"That rule is line {kept.line} of {kept.file}, so it stays here.")
        is_personal = traits["scope"] == kinds.PERSONAL
        target = stores[-1 if is_personal else 0]
        carried = {n: getattr(kept, n) for n in ("type", "standing", "paths", "topics", "checks")}
        draft = explicit.new_draft(target, kept.text, carried | dict(traits), CLIENT)
        linking.link(target.db, self._toolkit, [draft])
        with explicit.transactions(stores):
            batch = explicit.Batch(by="correct")
            batch.state(target, draft)
            batch.forget(source, old)
        verb = f"Saved for {'all your projects' if is_personal else 'this project only'}:"
        moved = reading.find_memory(target.db, draft.id)["id"]
        return Done(_stored(verb, target, moved, draft.said_at), moved)


def _traits(form: Form) -> dict[str, Any]:
    """Return the traits that a form gives. The editor sends only what was changed."""
    given: dict[str, object] = {name: form.get(name) or None for name in ("type", "scope")}
    for name in form.keys() & {"standing", "paths", "topics", "checks"}:
        try:
            given[name] = json.loads(form[name])
        except (ValueError, RecursionError) as error:
            raise MemloraError(f"`{name}` is not JSON. Reload the page.") from error
    return checked_traits(**given)


def _change_each(stores: Sequence[Store], change: str, ids: list[str]) -> str:
    if change == "forget":
        gone = explicit.forget(stores, *ids)
        is_dropped = all(memory["trust"] == kinds.CANDIDATE for memory in gone)
        return f"{'Dropped' if is_dropped else 'Forgot'} {_named(gone)}"
    if change == "keep":
        return f"Kept {_named(explicit.amend(stores, ids, {}, CLIENT))}"
    memories = [memory for _, memory in explicit.held(stores, ids)]
    pin = not all(each["standing"] and each["trust"] == kinds.CONFIRMED for each in memories)
    explicit.amend(stores, ids, {"standing": pin}, CLIENT)
    return f"{'Pinned' if pin else 'Unpinned'} {_named(memories)}"


def _review(stores: Sequence[Store], form: Form) -> str:
    ((store, kept),) = explicit.held(stores, [form["id"]])
    if form["do"] == "uphold":
        explicit.uphold(store, kept["id"])
        return f"Kept {_named([kept])}"
    other = reading.find_memory(store.db, form.get("other", ""))
    if form["do"] == "choose":
        explicit.choose(store, kept["id"], other["id"])
        return f"Kept {_named([kept])}{_replacing([other])}"
    explicit.keep_both(store, kept["id"], other["id"])
    return f"Kept both {_named([kept])} and {_named([other])}"


def _stored(verb: str, store: Store, reference: str, since: int) -> str:
    memory = reading.find_memory(store.db, reference)
    message = f"{verb} {_named([memory])}"
    message += _replacing(reading.replaced_by(store.db, memory["id"], since))
    rivals = {each for pair in reading.open_conflicts(store.db, [memory["id"]]) for each in pair}
    others = [reading.find_memory(store.db, each) for each in sorted(rivals - {memory["id"]})]
    return f"{message} It may conflict with {_named(others)}" if others else message


def _replacing(replaced: Sequence[sqlite3.Row]) -> str:
    """Every replacement is named, however many there are."""
    names = ", ".join(_quoted(memory["text"]) for memory in replaced)
    return names and f" It replaces {names}"


def _taken(verb: str, undone: Undone) -> Done:
    texts = undone.texts or [memory["text"] for memory in undone.memories]
    message = f"{verb} `{undone.change}`: {_listed(texts)}".removesuffix(": ")
    others = [m for m in undone.memories if m["text"] not in texts and m["status"] == kinds.CURRENT]
    if others:
        message += f" Now current: {_named(others)}"
    return Done(message, undone.memories[0]["id"] if undone.memories else "")


def _named(memories: Iterable[sqlite3.Row]) -> str:
    return _listed([memory["text"] for memory in memories])


def _listed(texts: Sequence[str]) -> str:
    names, more = ", ".join(map(_quoted, texts[:MAX_NAMED])), len(texts) - MAX_NAMED
    return f"{names} and {more} more" if more > 0 else names


def _quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= MAX_NAME_CHARS else f"“{text[:MAX_NAME_CHARS].rstrip()}…”"
