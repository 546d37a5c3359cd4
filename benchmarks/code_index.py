"""The cost of indexing, against that of only parsing the same files.

    python -m benchmarks.code_index [FOLDER]

FOLDER, by default Python's standard library, is copied into a new git repository.
"""

import argparse
import contextlib
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import igraph  # noqa: F401 - loaded before the clock starts, as the parsers are
import tree_sitter

from memlora.project import Project
from memlora.symbols.check import check_symbols
from memlora.symbols.database import open_for_reading
from memlora.symbols.index import refresh
from memlora.symbols.parsing.languages import language_of
from memlora.symbols.parsing.trees import grammar
from memlora.symbols.paths import index_folder
from memlora.symbols.vocabulary import _packed_words
from memlora.text.words import stem

PARSED_AFTER = """SELECT path FROM files WHERE path > ?
    AND EXISTS (SELECT 1 FROM outlines WHERE file = id) ORDER BY path"""


def cpu_seconds(work):
    """Processor time, git's included; unlike the clock, it ignores what else the machine runs."""

    def used():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    work()
    return used() - start


class ParsingAlone:
    """Parses each batch again as soon as it is indexed, so a changing load slows both alike."""

    def __init__(self, project):
        self._project = project
        self.paths = []
        self.seconds = 0

    def catch_up(self):
        self.seconds += cpu_seconds(self._parse_new_files)

    def _parse_new_files(self):
        with contextlib.closing(open_for_reading(index_folder(self._project))) as db:
            for (path,) in db.execute(PARSED_AFTER, (self.paths[-1] if self.paths else "",)):
                source = Path(self._project.root, path).read_bytes()
                tree_sitter.Parser(grammar(language_of(path))).parse(source)
                self.paths.append(path)


def measure_once(project):
    shutil.rmtree(project.path("code"), ignore_errors=True)
    _packed_words.clear()
    stem.cache_clear()
    parsing = ParsingAlone(project)
    full = cpu_seconds(lambda: refresh(project, project.root, parsing.catch_up)) - parsing.seconds
    unchanged = cpu_seconds(lambda: refresh(project, project.root))
    with Path(project.root, parsing.paths[0]).open("a") as file:
        file.write("\n")
    one_edit = cpu_seconds(lambda: refresh(project, project.root))
    return {
        "parsed_files": len(parsing.paths),
        "parsing_seconds": parsing.seconds,
        "full_seconds": full,
        "full_to_parsing": full / parsing.seconds,
        "unchanged_to_full": unchanged / full,
        "one_edit_to_full": one_edit / full,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", default=sysconfig.get_path("stdlib"))
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMLORA_HOME"] = str(Path(scratch, "home"))
        root = Path(scratch, "code").resolve()
        left_out = shutil.ignore_patterns("site-packages", "__pycache__", ".git")
        shutil.copytree(options.folder, root, symlinks=True, ignore=left_out)
        subprocess.run(["git", "init", "-q", root], check=True)
        project = Project(str(root), str(root), "benchmark")
        runs = [measure_once(project) for _ in range(options.runs)]
        report = {key: round(statistics.median(run[key] for run in runs), 3) for key in runs[0]}
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        report["peak_megabytes"] = round(peak / (1e6 if sys.platform == "darwin" else 1e3))
        report["index"] = check_symbols(project).detail
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
