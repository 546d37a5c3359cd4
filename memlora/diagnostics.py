"""The bounded log of warnings that `doctor` shows. Hooks cannot afford `logging`."""

import os

from memlora import clock
from memlora.locations import make_private_folder

LOG_NAME = "warnings.log"
MAX_LOG_BYTES = 200_000
MAX_LINE_CHARS = 500


def describe(error: BaseException) -> str:
    """Name an error and where it was raised, with secrets taken out."""
    from memlora.text.redact import redact

    trace, place = error.__traceback__, ""
    while trace:
        place = f" ({os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno})"
        trace = trace.tb_next
    text = " ".join(redact(f"{type(error).__name__}: {error}").split())
    return text[:MAX_LINE_CHARS] + place


def warn(folder: str, source: str, error: BaseException) -> None:
    path = os.path.join(folder, LOG_NAME)
    try:
        make_private_folder(folder)
        if os.path.exists(path) and os.path.getsize(path) > MAX_LOG_BYTES:
            os.replace(path, f"{path}.1")
        with open(path, "a", encoding="utf-8", errors="replace") as log:
            log.write(f"{clock.iso(clock.now())} WARNING {source}: {describe(error)}\n")
    except OSError:
        pass  # With a full disk there is nowhere left to say it; `doctor` checks the disk itself.


def warnings_since(folder: str, at: int) -> list[str]:
    try:
        with open(os.path.join(folder, LOG_NAME), encoding="utf-8", errors="replace") as log:
            return [line.rstrip() for line in log if line >= clock.iso(at)]
    except FileNotFoundError:
        return []
