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

from memlora import kinds
from memlora.display import TYPE_LABELS, printable
from memlora.errors import MemloraError
from memlora.health import capture as health
from memlora.project import Project, require_project
from memlora.queue import jobs
from memlora.retrieval.block import BYTES_PER_TOKEN, Block
from memlora.store import activity, history
from memlora.store.opening import reading
from memlora.store.people import People
from memlora.store.reading import SHORT_ID, as_json, find_memory, open_conflicts
from memlora.store.sessions import SHORT_SESSION
from memlora.symbols.code_map import code_map_section
from memlora.ui import listing
from memlora.ui.differences import differences

PAIRS_SHOWN = 20
ENTRIES_SHOWN = 40

Context = dict[str, Any]
View = Callable[[Request, Project, sqlite3.Connection], Context]


class Pages:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._templates = _templates()
        self._templates.globals["project_name"] = os.path.basename(project.main)

    def routes(self) -> list[Route]:
        views: dict[str, View] = {
            "/": memories,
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
            with reading(project) as db:
                db.execute("BEGIN")  # One snapshot, though the worker writes meanwhile.
                context = view(request, project, db) | _on_every_page(db)
        except MemloraError as error:
            return self._page("problem", {"problem": error}, 404)
        except sqlite3.DatabaseError as error:
            problem = f"The store failed: {error}. Run `memlora doctor`."
            return self._page("problem", {"problem": problem}, 500)
        return self._page(view.__name__, context)

    def _page(self, name: str, context: Context, status: int = 200) -> Response:
        template = self._templates.get_template(f"{name}.html")
        return HTMLResponse(template.render(context, page=name), status)


def _on_every_page(db: sqlite3.Connection) -> Context:
    unsettled = history.unsettled(db)
    return {
        "to_review": len(unsettled),
        "unsettled": {memory for case in unsettled for memory in case},
        "my_addresses": People(db).mine,
    }


def memories(request: Request, project: Project, db: sqlite3.Connection) -> Context:
    asked = request.query_params
    query = asked.get("q", "").strip()
    shelf = asked["shelf"] if asked.get("shelf") in listing.SHELVES else listing.ALL
    sizes = listing.shelf_sizes(db)
    found = listing.search(db, shelf, query) if query else []
    total = len(found) if query else sizes[shelf]
    pages = max(1, math.ceil(total / listing.PAGE_SIZE))
    wanted = asked.get("page", "")[:9]
    number = min(max(int(wanted), 1), pages) if wanted.isdecimal() else 1
    offset = (number - 1) * listing.PAGE_SIZE
    rows = found[offset:][: listing.PAGE_SIZE] if query else listing.newest(db, shelf, offset)
    return {
        "query": query,
        "shelf": shelf,
        "sizes": sizes,
        "total": total,
        "number": number,
        "pages": pages,
        "memories": list(map(as_json, rows)),
    }


def timeline(request: Request, project: Project, db: sqlite3.Connection) -> Context:
    story = history.trace(db, find_memory(db, request.path_params["id"]))
    line = [*story["replaced"], story, *story["successors"]]
    return {
        "story": story,
        "line": [(memory, history.evidence_for(db, memory["id"])) for memory in reversed(line)],
    }


def review(request: Request, project: Project, db: sqlite3.Connection) -> Context:
    pairs = open_conflicts(db)[:PAIRS_SHOWN]
    disputes = history.disputed(db)[:PAIRS_SHOWN]
    return {
        "pairs": [[as_json(find_memory(db, memory)) for memory in pair] for pair in pairs],
        "disputes": [(as_json(memory), memory["disputed_by"]) for memory in disputes],
    }


def block(request: Request, project: Project, db: sqlite3.Connection) -> Context:
    given = Block([db], project)
    code_map = _tokens(code_map_section(project))
    return {
        "settings": project.settings,
        "text": given.text,
        "note_tokens": _tokens(given.text) - code_map,
        "code_map_tokens": code_map,
        "included": len(given.memories),
        "current": listing.shelf_sizes(db)[listing.ALL],
    }


def recent_activity(request: Request, project: Project, db: sqlite3.Connection) -> Context:
    return {
        "jobs": jobs.counts(db),
        "checks": [
            health.check_queue(project, db),
            health.check_worker(project, db),
            health.check_transcripts(project, db),
            health.check_warnings(project),
        ],
        "saved": activity.gate_savings(project),
        "entries": activity.recent(project, [db], ENTRIES_SHOWN),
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
    templates.filters |= {"local": _local, "grouped": "{:,}".format}
    templates.globals |= {
        "kinds": kinds,
        "TYPE_LABELS": TYPE_LABELS,
        "SHELVES": listing.SHELVES,
        "SHORT_ID": SHORT_ID,
        "SHORT_SESSION": SHORT_SESSION,
        "differences": differences,
        "headline": activity.headline,
        "how_it_was_said": history.how_it_was_said,
    }
    return templates
