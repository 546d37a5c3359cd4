"""The command group: finds a command by name."""

import importlib
import io
import sys

import click

from memlora.cli.errors import OneLineGroup

SECTIONS = {
    "Set up": {
        "init": "setup:init",
        "install-heads": "heads:install_heads",
        "import": "capture:import_",
        "tidy": "tidy:tidy",
        "codex-sync": "capture:codex_sync",
        "uninstall": "setup:uninstall",
    },
    "Look": {
        "show": "show:show",
        "inbox": "tidy:inbox",
        "block": "recall:block",
        "recall": "recall:recall",
        "search": "search:search",
        "why": "why:why",
        "check": "check:check",
        "log": "log:log",
        "skeleton": "code:skeleton",
        "related": "code:related",
        "ui": "ui:ui",
    },
    "Change and share": {
        "remember": "edit:remember",
        "settle": "tidy:settle",
        "confirm": "edit:confirm",
        "pin": "edit:pin",
        "unpin": "edit:unpin",
        "correct": "edit:correct",
        "forget": "edit:forget",
        "review": "review:review",
        "undo": "edit:undo",
        "share": "share:share",
        "export": "share:export",
        "sync": "share:sync",
        "workspace": "workspace:workspace",
    },
    "Maintain": {
        "doctor": "doctor:doctor",
        "replay": "maintain:replay",
        "reset": "maintain:reset",
    },
    "Run by the clients": {
        "hook": "background:hook",
        "worker": "background:worker",
        "mcp-serve": "background:mcp_serve",
    },
}
COMMANDS = {name: target for section in SECTIONS.values() for name, target in section.items()}


class Commands(OneLineGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, function = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"memlora.cli.{module}"), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (name, found.get_short_help_str(64))
                        for name, found in commands.items()
                        if found
                    ]
                )


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="memlora-edge")
def cli() -> None:
    """A lasting memory of your project for Claude Code and Codex.

    Run `memlora init` once in a project, and `memlora tidy` now and then.
    """
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict", newline=None)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
