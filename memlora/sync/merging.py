"""Takes in events from elsewhere, with how their statements bear on those that are here."""

from collections.abc import Iterable, Sequence

from memlora.actions import drafts, linking
from memlora.actions.drafts import Draft
from memlora.models.toolkit import Toolkit
from memlora.store import events, statements
from memlora.store.database import Store
from memlora.store.events import Event


def merge(store: Store, toolkit: Toolkit, arrived: Iterable[Event]) -> None:
    """Link first, then store everything at once: a kill leaves all of it for the next time.

    The caller has paused the worker, so that no statement is captured between the two steps.
    """
    in_order = sorted(arrived, key=lambda event: (event.clock, event.id))
    linked = _linked_drafts(store, toolkit, in_order)
    with store.transaction():
        for event in in_order:
            store.absorb(event)
        for draft in linked:
            draft.links = [link for link in draft.links if _is_ours_to_judge(store, *link[:2])]
            drafts.record_links(store, draft)


def _linked_drafts(store: Store, toolkit: Toolkit, arrived: Sequence[Event]) -> list[Draft]:
    """Statements that arrive together were compared by the device that saw both first."""
    latest = {event.subject: event for event in arrived if event.kind in events.STATING}
    found = [
        Draft(statement, text=event.text, **event.statement())
        for statement, event in latest.items()
        if event.text is not None and event.kind in (events.STATED, events.SCOPED)
    ]
    for draft in found:
        linking.link(store.db, toolkit, [draft])
    return found


def _is_ours_to_judge(store: Store, newer: str, older: str) -> bool:
    """Whether one of the two is this user's, and nobody has given a verdict on them yet."""
    authors = [row["author"] for row in statements.among(store.db, (newer, older))]
    if len(authors) < 2 or store.people.mine.isdisjoint(authors):
        return False
    return all(link.data["older"] != older for link in events.about(store.db, newer, events.LINKED))
