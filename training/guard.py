"""Fits the network that weighs the guard's evidence, on the calls in `projects/`."""

from collections.abc import Iterator

from memlora import kinds
from memlora.analysis.bans import ALLOWS, DEMANDS, RETRIES, RUNS, WRITES, Stance
from memlora.analysis.stance import stance_of, trigger_weights
from memlora.guard.breaches import read
from memlora.guard.matching import CERTAIN, WEIGHTS_FILE, Matcher
from memlora.retrieval.network import Network, log_odds
from training.best_of_many import Group, fit, save
from training.small_projects import ROOT, Project, load_projects

# A call that breaks one rule may well break another, and nobody checked other projects' rules.
NEAR_MISS, OTHER_RULE, OTHER_PROJECT = 1.5, 0.3, 0.025
_AGAINST = (
    "weight missing", "name missing", "concept missing", "missing from command",
    "sure thing absent", "strongest absent", "concept absent", "other known purpose",
    "out of place", "out of known place", "other purpose", "wanted added", "wanted kept",
    "wanted in place",
)  # fmt: skip
_EITHER_WAY = (WRITES, RUNS, RETRIES, DEMANDS, "command", "switched off")
SIGNS = dict.fromkeys(_AGAINST, -1) | dict.fromkeys(_EITHER_WAY, 0)


def train() -> None:
    save(fitted([group for _, group in groups(load_projects())]), WEIGHTS_FILE)


def fitted(found: list[Group]) -> Network:
    """Fit twice: a call that plainly breaks another project's rule is no innocent example."""
    first = fit(found, SIGNS)
    innocent = (
        group
        for group in found
        if group.weight != OTHER_PROJECT or max(log_odds(first, case) for case in group.cases) < 0
    )
    return fit(list(innocent), SIGNS)


def groups(projects: list[Project]) -> Iterator[tuple[Project, Group]]:
    rules = [rule for project in projects for rule in _rules(project)]
    for project in projects:
        for broken, changes in project.calls:
            matchers = [Matcher(read(change, ROOT)) for change in changes]
            terms = set().union(*(matcher.reading.terms for matcher in matchers))
            own = [stance for home, _, stance, _ in rules if home is project]
            is_lifted = any(matcher.allowed(stance) for matcher in matchers for stance in own)
            for home, letter, stance, triggers in rules:
                if is_lifted or terms.isdisjoint(triggers):
                    continue
                is_true = home is project and letter == broken
                if any(matcher.path_odds(stance) == CERTAIN for matcher in matchers):
                    continue
                weight = 1 if is_true else NEAR_MISS if broken == "0" else OTHER_RULE
                if cases := [case for matcher in matchers for case in matcher.cases(stance)]:
                    yield (
                        project,
                        Group(cases, is_true, weight if home is project else OTHER_PROJECT),
                    )


def _rules(project: Project) -> Iterator[tuple[Project, str, Stance, set[str]]]:
    for letter, (kind, text) in project.memories.items():
        stance = stance_of(kind, text)
        if stance and (kind in (kinds.HARD, kinds.DEAD_END) or stance.bans[-1].act == ALLOWS):
            yield project, letter, stance, set(trigger_weights(stance))
