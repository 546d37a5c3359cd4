"""Every error that a user can cause becomes one line, which says what to do."""

import contextlib
import sqlite3
from collections.abc import Iterator
from typing import Any

import click
from click.exceptions import NoArgsIsHelpError

from memlora.display import printable
from memlora.errors import MemloraError


class OneLineGroup(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _as_one_line():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _as_one_line():
            return super().invoke(ctx)


class _Refusal(click.ClickException):
    def __init__(self, message: str) -> None:
        # A message may quote a file's name or contents, which anyone could have chosen.
        super().__init__(printable(" ".join(message.split())))


class _Misuse(_Refusal):
    exit_code = click.UsageError.exit_code


@contextlib.contextmanager
def _as_one_line() -> Iterator[None]:
    try:
        yield
    except (BrokenPipeError, NoArgsIsHelpError):
        raise
    except click.UsageError as error:
        raise _Misuse(_usage_advice(error)) from error
    except MemloraError as error:
        raise _Refusal(str(error)) from error
    except OSError as error:
        raise _Refusal(_system_advice(error)) from error
    except UnicodeError as error:
        raise _Refusal("A name or the input is not UTF-8. Convert it, and try again.") from error
    except sqlite3.DatabaseError as error:
        raise _Refusal(f"The store failed: {error}. Run `memlora doctor`.") from error


def _usage_advice(error: click.UsageError) -> str:
    message = error.format_message()
    if message.startswith("Got unexpected extra"):
        message += ". Put text that has spaces in quotes."
    elif isinstance(error, click.NoSuchOption) and not error.possibilities:
        message += " Put `--` before text that starts with a dash."
    return f"{message} See `{error.ctx.command_path} --help`." if error.ctx else message


def _system_advice(error: OSError) -> str:
    cause = error.strerror or str(error)
    if error.filename:
        return f"Cannot use {error.filename}: {cause}. Check that path, and try again."
    return f"{cause}. Put that right, and try again."
