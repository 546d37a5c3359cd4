"""Rebuilds every shipped weight: `python -m training DATA`. See README.md in this folder."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from memlora.locations import models_dir
from memlora.models.heads import ENGLISH, MULTILINGUAL, heads_status

# Each is a module here, with a `train(data, models)`.
STEPS = ("sentences", "pairs", "recall")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled real conversations")
    parser.add_argument(
        "--only", action="append", choices=(*STEPS, "ablation"), help="run just this step"
    )
    options = parser.parse_args()
    models = Path(models_dir())
    if not (options.data / "sources.tsv").is_file():
        parser.error(f"{options.data} has no sources.tsv")
    for download in (ENGLISH, MULTILINGUAL):
        if (status := heads_status(models, download)).state != "ready":
            parser.error(status.detail)
    # Sums come out the same only on one thread. The libraries read this when they are imported.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    for step in options.only or STEPS:
        print(f"Training {step}", flush=True)
        import_module(f"training.{step}").train(options.data, models)


if __name__ == "__main__":
    main()
