import os
import re
import subprocess
from pathlib import Path

from tests.workspaces.driver import AWBS, Site, posix_only

MANUAL = Path(__file__).parents[2] / "docs" / "workspaces.md"


@posix_only
def test_the_manuals_walkthrough_runs_as_written(tmp_path):
    site = Site(tmp_path / "project")
    site.git("init", "-q", site.root, cwd=tmp_path)
    site.commit(dict.fromkeys(["docs/a.md", "src/api/app.py", "src/web/app.js"], ""))
    script = "".join(re.findall(r"```sh\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
    environment = os.environ | {"PATH": f"{Path(AWBS).parent}{os.pathsep}{os.environ['PATH']}"}

    subprocess.run(["sh", "-ec", script], cwd=site.root, env=environment, check=True)

    assert site.git("log", "-2", "--format=%s") == "Show the API's status\nAdd a health check"
    assert (site.root / "src" / "web" / "status.js").exists()
    assert site.json("view", "list") == []
