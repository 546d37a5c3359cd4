"""The `memlora` command."""

import sys


def main() -> None:
    # Hooks run on every prompt and edit: they cannot afford to import click.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from memlora.hooks.dispatch import run

        run(sys.argv[2:])
    else:
        from memlora.cli.main import cli

        cli(prog_name="memlora")


if __name__ == "__main__":
    main()
