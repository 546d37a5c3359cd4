"""Read the labelled excerpts of real conversations."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memlora.clients.prompts import typed_words
from memlora.conversation import Message


@dataclass(frozen=True)
class Excerpt:
    project: str
    messages: list[Message]
    labels: dict[str, Any]  # "keep", "either" and "reversed"


def read_excerpts(data: Path) -> list[Excerpt]:
    with (data / "sources.tsv").open(encoding="utf-8", newline="") as table:
        sources = list(csv.DictReader(table, delimiter="\t"))
    return [
        Excerpt(
            source["repository"],
            _messages(data / "conversations" / f"{source['name']}.jsonl"),
            json.loads((data / "labels" / f"{source['name']}.json").read_bytes()),
        )
        for source in sources
    ]


def _messages(path: Path) -> list[Message]:
    messages = []
    for at, line in enumerate(path.read_bytes().splitlines()):
        record = json.loads(line)
        content = record["message"]["content"]
        text = content if isinstance(content, str) else content[0]["text"]
        text, form = typed_words([text]) if record["type"] == "user" else (text, "prose")
        if text:
            messages.append(Message(record["uuid"], path.stem, record["type"], text, at, form))
    return messages
