"""Fits the network that weighs the evidence for prompt recall, on the prompts in `projects/`."""

import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from memlora import kinds
from memlora.actions import drafts
from memlora.conversation import Message
from memlora.models.encoder import Encoder
from memlora.project import Project as Located
from memlora.retrieval import prompts
from memlora.retrieval.relevance import WEIGHTS_FILE, matches
from memlora.store import events, evidence
from memlora.store.database import Store
from memlora.tasks import enrich
from memlora.text.words import terms
from training.best_of_many import Group, fit, save
from training.dialogues import load_dialogues
from training.small_projects import FOLDER, Project, load_projects

UNRELATED_PROMPTS = (FOLDER / "unrelated_prompts.list").read_text("utf-8").splitlines()
UNRELATED_FOR_EACH, LONG_FOR_EACH = 30, 3
# Memories of other projects that are added to each store, in turn.
CROWDS = (10, 20, 10, 20, 10, 120)
# How often the talk around a memory holds a word that people later ask about it with.
TELLING_TALK = 0.4
# Another memory of the project may well be worth showing too.
OTHER_MEMORY, UNRELATED = 0.25, 0.35
_AGAINST = (
    "length",
    "unknown share",
    "unknown strongest",
    "store size",
    "behind in meaning",
    prompts.OFF_TOPIC,
)
_EITHER_WAY = ("unspaced", "no meaning", "prohibition", prompts.REQUEST)
SIGNS = dict.fromkeys(_AGAINST, -1) | dict.fromkeys(_EITHER_WAY, 0)


def train(models: Path, encoder: Encoder) -> None:
    found = groups(load_projects(), models, encoder)
    save(fit([group for _, group in found], SIGNS), WEIGHTS_FILE)


def groups(
    projects: list[Project], models: Path, encoder: Encoder
) -> Iterator[tuple[Project, Group]]:
    """Ask each project's prompts twice: of the default tier, and then with the heads."""
    dice = random.Random(0)
    talk = [
        turn.message.text
        for dialogue in load_dialogues()
        for session in dialogue.sessions
        for turn in session
        if turn.message.role == "assistant"
    ]
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, MEMLORA_HOME=home, MEMLORA_MODELS=str(models)),
    ):
        for at, project in enumerate(projects):
            others = [
                m for other in projects if other is not project for m in other.memories.values()
            ]
            crowd = dice.sample(others, CROWDS[at % len(CROWDS)])
            with Store(Located(home, home, f"project-{at}")) as store:
                _fill(store, project, crowd, talk, dice)
                for tier in (None, encoder):
                    enrich.enrich_all(store.db, tier, store.transaction)
                    for letter, prompt in _prompts(project, dice):
                        wanted = project.memories.get(letter, ("", ""))[1]
                        yield from ((project, group) for group in _groups(store, prompt, wanted))


def _fill(
    store: Store,
    project: Project,
    crowd: list[tuple[str, str]],
    talk: list[str],
    dice: random.Random,
) -> None:
    """State each memory in a session of its own, with a reply that is mostly about other things."""
    asked = {project.memories[letter][1]: p for letter, p in project.prompts if letter != "0"}
    with store.transaction():
        for at, (kind, text) in enumerate([*crowd, *project.memories.values()], 1):
            hints = terms(asked.get(text, "")) if dice.random() < TELLING_TALK else []
            reply = " ".join([*dice.sample(hints, min(len(hints), 1)), dice.choice(talk)])
            said = Message(f"said-{at}", f"session-{at}", "user", text, at)
            evidence.add_message(store.db, said, "claude", [])
            answer = Message(f"reply-{at}", said.session, "assistant", reply, at)
            evidence.add_message(store.db, answer, "claude", [said])
            draft = drafts.Draft(
                events.statement_id(said.id, text), kind, text, kinds.USER, at, "claude"
            )
            draft.session, draft.source, draft.quote_end = said.session, said.id, len(text)
            drafts.record(store, draft)


def _prompts(project: Project, dice: random.Random) -> list[tuple[str, str]]:
    """Real prompts also ramble, so some are padded with talk of other things."""
    asked = project.prompts + [("0", p) for p in dice.sample(UNRELATED_PROMPTS, UNRELATED_FOR_EACH)]
    spaced = [prompt for prompt in UNRELATED_PROMPTS if prompt.isascii()]
    chosen = dice.sample(project.prompts, LONG_FOR_EACH)
    padded = [
        (letter, ". ".join([p, *dice.sample(spaced, dice.randint(2, 9))])) for letter, p in chosen
    ]
    return asked + padded


def _groups(store: Store, prompt: str, wanted: str) -> Iterator[Group]:
    found = matches(store.db, prompt)
    if right := [evidence for memory, evidence in found if memory["text"] == wanted]:
        yield Group(right, True, 1)
    if wrong := [evidence for memory, evidence in found if memory["text"] != wanted]:
        yield Group(wrong, False, OTHER_MEMORY if wanted else UNRELATED)
