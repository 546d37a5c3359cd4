"""The pages. Each reads the store afresh, and none changes a memory."""

import math
import os
import sqlite3
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from memlora import clients, clock, kinds
from memlora.display import TYPE_LABELS, printable
from memlora.errors import MemloraError
from memlora.guard.checks import in_words
from memlora.health import capture as health
from memlora.project import Project, require_project
from memlora.queue import jobs
from memlora.retrieval.block import BYTES_PER_TOKEN, Block
from memlora.retrieval.frame import CLOSING, Audience
from memlora.retrieval.inbox import AROUND_CHARS, hints
from memlora.store import activity, history, inbox, listing
from memlora.store.connection import begin
from memlora.store.finding import count_current
from memlora.store.opening import reading_all
from memlora.store.people import People
from memlora.store.reading import SHORT_ID, as_json, find_memory, open_conflicts
from memlora.store.sessions import SHORT_SESSION
from memlora.symbols.code_map import code_map_section
from memlora.ui.differences import differences
from memlora.ui.listing import PAGE_SIZE, SHELVES, Leaf, search, waiting
from memlora.ui.markup import inline, marked

PAIRS_SHOWN = 20

Context = dict[str, Any]
Stores = list[sqlite3.Connection]
View = Callable[[Request, Project, Stores], Context]


class Pages:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._templates = _templates()
        self._templates.globals["project_name"] = os.path.basename(project.main)

    def routes(self) -> list[Route]:
        views: dict[str, View] = {
            "/": memories,
            "/inbox": the_inbox,
            "/memory/{id}": timeline,
            "/review": review,
            "/block": block,
            "/activity": recent_activity,
        }
        return [Route(path, partial(self._render, view)) for path, view in views.items()]

    def _render(self, view: View, request: Request) -> Response:
        """Fill the template that is named after the view."""
        try:
            project = require_project(self._root)  # Its settings may have changed.
            with reading_all(project) as stores:
                for db in stores:
                    begin(db)
                context = view(request, project, stores) | _on_every_page(stores)
        except MemloraError as error:
            return self._page("problem", {"problem": error}, 404)
        except sqlite3.DatabaseError as error:
            problem = f"The store failed: {error}. Run `memlora doctor`."
            return self._page("problem", {"problem": problem}, 500)
        return self._page(view.__name__, context)

    def _page(self, name: str, context: Context, status: int = 200) -> Response:
        template = self._templates.get_template(f"{name}.html")
        return HTMLResponse(template.render(context, page=name), status)


def _on_every_page(stores: Stores) -> Context:
    unsettled = [case for db in stores for case in history.unsettled(db)]
    return {
        "in_inbox": sum(map(inbox.count, stores)),
        "to_review": len(unsettled),
        "unsettled": {memory for case in unsettled for memory in case},
        "my_addresses": {address for db in stores for address in People(db).mine},
    }


def memories(request: Request, project: Project, stores: Stores) -> Context:
    asked = request.query_params
    query = asked.get("q", "").strip()
    shelf = asked["shelf"] if asked.get("shelf") in SHELVES else listing.ALL
    sizes = listing.shelf_sizes(stores)
    found = search(stores, shelf, query) if query else []
    total = len(found) if query else sizes[shelf]
    leaf = _leaf(request, total)
    rows = leaf.cut(found) if query else listing.latest(stores, shelf, PAGE_SIZE, leaf.offset)
    return {
        "query": query,
        "shelf": shelf,
        "sizes": sizes,
        "total": total,
        "leaf": leaf,
        "memories": [as_json(row) | {"touched": clock.iso(row["touched"] // 1000)} for row in rows],
    }


def the_inbox(request: Request, project: Project, stores: Stores) -> Context:
    leaf = _leaf(request, sum(map(inbox.count, stores)))
    return {"leaf": leaf, "entries": waiting(stores, leaf.offset)}


def timeline(request: Request, project: Project, stores: Stores) -> Context:
    reference = request.path_params["id"]
    db = next((db for db in stores if listing.with_id([db], reference)), stores[0])
    story = history.trace(db, find_memory(db, reference))
    line = [*story["replaced"], story, *story["successors"]]
    return {
        "story": story,
        "line": [(memory, history.evidence_for(db, memory["id"])) for memory in reversed(line)],
    }


def review(request: Request, project: Project, stores: Stores) -> Context:
    pairs = [(db, pair) for db in stores for pair in open_conflicts(db)][:PAIRS_SHOWN]
    questioned: dict[str, Context] = {}
    for db in stores:
        for row in history.disputed(db):
            questioned[row["id"]] = as_json(row) | {"disputed_by": row["disputed_by"]}
        for row in inbox.doubted(db):
            questioned.setdefault(row["id"], as_json(row))["doubt"] = row["reason"]
    return {
        "pairs": [[as_json(find_memory(db, memory)) for memory in pair] for db, pair in pairs],
        "questioned": list(questioned.values())[:PAIRS_SHOWN],
    }


def block(request: Request, project: Project, stores: Stores) -> Context:
    # A client is not told the rule files that it loads itself.
    asked = request.query_params.get("client", "")
    client = asked if asked in clients.names() else clients.names()[0]
    given = Block(stores, project, Audience(project.root, client))
    notes, closing, _ = given.text.partition(CLOSING)
    left_out = given.left_out()
    leaf = _leaf(request, len(left_out))
    return {
        "clients": clients.CLIENTS,
        "client": client,
        "settings": project.settings,
        "text": given.text,
        "note_tokens": _tokens(notes + closing) if closing else 0,
        "code_map_tokens": _tokens(code_map_section(project)),
        "included": len(given.memories),
        "current": sum(map(count_current, stores)),
        "total": len(left_out),
        "leaf": leaf,
        "left_out": list(map(as_json, leaf.cut(left_out))),
    }


def recent_activity(request: Request, project: Project, stores: Stores) -> Context:
    db, leaf = stores[0], _leaf(request, listing.count_logged(project))
    return {
        "jobs": jobs.counts(db),
        "checks": [
            health.check_queue(project, db),
            health.check_worker(project, db),
            health.check_transcripts(project, db),
            health.check_warnings(project),
        ],
        "saved": activity.gate_savings(project),
        "leaf": leaf,
        "entries": activity.recent(project, stores, PAGE_SIZE, offset=leaf.offset),
    }


def _leaf(request: Request, total: int) -> Leaf:
    return Leaf.of(total, request.query_params.get("page", ""))


def _to_edit(memory: Context) -> Context:
    """Return what its editor starts with: what saving it untouched would make of it."""
    is_confirmed = memory["trust"] == kinds.CONFIRMED
    return {name: memory[name] for name in ("id", "type", "paths", "topics", "checks")} | {
        "text": printable(memory["text"]),
        "standing": memory["standing"] or not is_confirmed,
        "scope": kinds.PROJECT if memory["trust"] == kinds.CANDIDATE else memory["scope"],
        "file": memory["file"] if is_confirmed else None,
    }


def _tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def _local(at: str, form: str = "%d %b %Y") -> str:
    return datetime.fromisoformat(at).astimezone().strftime(form).lstrip("0")


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        # Direction overrides could make a memory read as something that it does not say.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters |= {
        "local": _local,
        "grouped": "{:,}".format,
        "inline": inline,
        "marked": marked,
        "in_words": in_words,
        "to_edit": _to_edit,
    }
    templates.globals |= {
        "kinds": kinds,
        "TYPE_LABELS": TYPE_LABELS,
        "SHELVES": SHELVES,
        "SHORT_ID": SHORT_ID,
        "SHORT_SESSION": SHORT_SESSION,
        "differences": differences,
        "hints": hints,
        "AROUND_CHARS": AROUND_CHARS,
        "headline": activity.headline,
        "how_it_was_said": history.how_it_was_said,
    }
    return templates
