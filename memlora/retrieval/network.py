"""Runs the small network that weighs the evidence for prompt recall."""

import json
from functools import cache

Evidence = dict[str, float]
Network = dict[str, list[float]]


@cache
def load(path: str) -> Network:
    with open(path, "rb") as file:
        network: Network = json.load(file)
    return network


def log_odds(network: Network, evidence: Evidence) -> float:
    """One hidden layer beside a direct path. Each input has a row of weights under its name."""
    sums = network["bias"]
    for name, value in evidence.items():
        if value and name in network:
            sums = [total + value * row for total, row in zip(sums, network[name], strict=True)]
    direct, *hidden = sums
    weighted = zip(hidden, network["output"], strict=True)
    return direct + sum(unit * weight for unit, weight in weighted if unit > 0)
