"""The `memlora` command."""

import sys


def main() -> None:
    # Hooks run on every prompt and edit: they cannot afford to import click.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from memlora.hooks.dispatch import run

        run(sys.argv[2:])
    else:
        from memlora.cli.main import cli

        # On Windows click would expand `*.env`, `~` and `%PATH%` even in a memory's text.
        cli(prog_name="memlora", windows_expand_args=sys.argv[1:2] == ["import"])


if __name__ == "__main__":
    main()
