"""Stored times are whole milliseconds since the epoch."""

import time


def now() -> int:
    return time.time_ns() // 1_000_000


def day(at: int) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at // 1000))


def iso(at: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at // 1000))
