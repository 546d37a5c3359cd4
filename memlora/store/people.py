"""Who "you" are: every address that has written from this device."""

import json
import sqlite3
import subprocess

from memlora.store.connection import get_meta, set_meta
from memlora.supersession.standing import ME

# Begins the address of someone who has not set git's `user.email`.
NOBODY = "nobody@"


def git_email(folder: str) -> str:
    try:
        command = ["git", "-C", folder, "config", "user.email"]
        found = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except FileNotFoundError:
        return ""
    return found.stdout.decode(errors="replace").strip().lower()


class People:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.mine: set[str] = set(json.loads(get_meta(db, "my_addresses", "[]")))

    def person(self, author: str) -> str:
        return ME if author in self.mine else author

    def same(self, one: str, other: str) -> bool:
        return self.person(one) == self.person(other)

    def claim(self, author: str) -> None:
        self.mine.add(author)
        set_meta(self._db, "my_addresses", json.dumps(sorted(self.mine)))
