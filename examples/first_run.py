"""`make run`: set memlora up, import past sessions, and print the next session's block.

With a folder as its argument it does so there. Without one it uses `ferry.jsonl`, two invented
sessions, in a scratch project with a scratch HOME.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def memlora(*arguments: str, check: bool = True, **options) -> None:
    print(f"\n$ memlora {' '.join(arguments)}", flush=True)
    done = subprocess.run([sys.executable, "-P", "-m", "memlora", *arguments], **options)
    if done.returncode and check:
        sys.exit(done.returncode)
    if done.returncode:
        print("Going on without it.")


def set_up(project: Path) -> None:
    if not project.is_dir():
        sys.exit(f"{project} is not a folder. Give PROJECT your project's path.")
    memlora("install-heads", check=False)
    for command in ("init", "import", "block"):
        memlora(command, cwd=project)


def demonstrate(scratch: Path) -> None:
    project = scratch / "ferry"
    project.mkdir()
    redirects = ("MEMLORA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
    env = {name: value for name, value in os.environ.items() if name not in redirects}
    env |= {"HOME": str(scratch), "USERPROFILE": str(scratch)}
    env.setdefault("MEMLORA_MODELS", str(HERE.parent / ".cache" / "models"))
    memlora("install-heads", check=False, env=env)
    for arguments in (["init"], ["import", str(HERE / "ferry.jsonl")], ["block"]):
        memlora(*arguments, cwd=project, env=env)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        set_up(Path(sys.argv[1]).expanduser())
    else:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            demonstrate(Path(scratch).resolve())
