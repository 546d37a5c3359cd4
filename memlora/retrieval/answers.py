"""One answer for each decision key, unless the answers are known to disagree."""

import sqlite3

from memlora.store.finding import latest_with_key
from memlora.store.reading import find_memory, rivals


class Answers:
    """`memories` in the given order, each followed by those it conflicts with.

    `disputes` maps a memory's id to the id of one that may contradict it.
    """

    def __init__(self, db: sqlite3.Connection, found: list[sqlite3.Row]) -> None:
        self.disputes: dict[str, str] = {}
        contested = set()
        for older, newer, settled in (
            rivals(db, [memory["id"] for memory in found]) if found else ()
        ):
            contested |= {older, newer}
            if not settled:
                self.disputes = {older: newer, newer: older} | self.disputes
        chosen: dict[str, sqlite3.Row] = {}
        for memory in found:
            has_one_answer = memory["key"] and memory["id"] not in contested
            answer = latest_with_key(db, memory) if has_one_answer else memory
            chosen.setdefault(answer["id"], answer)
            if rival := self.disputes.get(memory["id"]):
                chosen.setdefault(rival, find_memory(db, rival))
        self.memories = list(chosen.values())
