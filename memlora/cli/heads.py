"""`memlora install-heads`."""

from pathlib import Path

import click


@click.command("install-heads")
@click.option(
    "--from",
    "source",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Copy the model and tokenizer.json from this folder instead of downloading them.",
)
@click.option(
    "--multilingual",
    is_flag=True,
    help="Add the encoder for languages other than English (480 MB) instead.",
)
def install_heads(source: Path | None, multilingual: bool = False) -> None:
    """Add the encoder (91 MB) that makes memory more accurate.

    It comes from Hugging Face at a pinned revision, is checked by SHA-256 and runs on this
    machine. One copy, in $MEMLORA_MODELS, serves every project. Run this again to repair it.
    """
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress, TaskID

    from memlora.locations import models_dir
    from memlora.models.heads import ENGLISH, MULTILINGUAL
    from memlora.models.install import install

    models, download = Path(models_dir()), MULTILINGUAL if multilingual else ENGLISH
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn())
    tasks: dict[str, TaskID] = {}
    with Progress(*columns, console=console, disable=not console.is_terminal) as bars:

        def show(name: str, received: int, size: int) -> None:
            if name not in tasks:
                tasks[name] = bars.add_task(name, total=size)
                if bars.disable:
                    click.echo(f"Downloading {name} ({size / 1e6:.1f} MB)", err=True)
            bars.update(tasks[name], completed=received)

        added = install(download, models, source, show)
    if added:
        click.echo(f"Installed the {download.title} in {models}.")
        click.echo(
            "To apply it to a project's past sessions, run `memlora replay --extract` there."
        )
    else:
        click.echo(f"The {download.title} is already installed in {models}.")
