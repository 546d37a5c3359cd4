"""`memlora ui`."""

import threading

import click

from memlora.cli.output import echo
from memlora.project import require_project


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The port; by default, any free one."
)
@click.option("--no-open", is_flag=True, help="Print the address without opening a browser.")
def ui(port: int, no_open: bool) -> None:
    """Browse and correct the memories in a local web page.

    It listens on this machine only, until Ctrl-C. The address holds a token: keep it to yourself.
    """
    from memlora.ui.server import Server

    server = Server(require_project(), port)
    echo(server.address)
    echo("Press Ctrl-C to stop.", err=True)
    if not no_open:
        # A browser that runs in the terminal returns only when it is closed.
        threading.Thread(target=click.launch, args=(server.address,), daemon=True).start()
    server.run()
