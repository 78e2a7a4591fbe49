"""`sentorder init` and `sentorder run`"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from shlex import quote
from typing import Annotated

from typer import Argument, Context

from sentorder.support.errors import InputError

PACKAGE = Path(__file__).parents[1]
# pyproject.toml puts these in the wheel, under sentorder/template/.
WORKFLOW_FILES = (
    *("Snakefile", "params.yaml", "dvc.yaml", ".dvc/config", ".dvc/.gitignore", ".dvcignore"),
    *(".gitignore", "corpora/README.md", "docs", "profiles", "workflow/rules", "workflow/scripts"),
    *("corpora/invented_abstracts.txt", "config", "data/shipped"),
    *("workflow/envs", "workflow/report", "workflow/schemas"),
)
SETS_CORES = re.compile(r"--(cores|jobs|profile|workflow-profile)(=.*)?|-[cj](\d*|all)")


def init(folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to put it.")]) -> None:
    """Make a working copy of the workflow.

    It has its own params.yaml, source and docs, and is a git and DVC repository.

    \b
    Example:
      sentorder init study && cd study && sentorder run
    """
    template = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]
    sources = {name: template / name for name in WORKFLOW_FILES} | {"workflow/sentorder": PACKAGE}
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new folder.")
    if taken := [name for name in sources if os.path.lexists(folder / name)]:
        raise InputError(f"{folder} already has {taken[0]}, and was left alone. Name a new folder.")
    if folder.resolve().is_relative_to(PACKAGE):
        raise InputError(f"{folder} lies inside sentorder's own source. Name another folder.")
    for name, source in sources.items():
        for file in source.rglob("*") if source.is_dir() else [source]:
            inside = file.relative_to(source)
            if file.is_file() and not {"__pycache__", "template"} & set(inside.parts):
                (folder / name / inside).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / name / inside)
    if not shutil.which("git") or subprocess.call(["git", "init", "--quiet"], cwd=folder):
        print("DVC needs git: install it, and run `git init` in the folder.", file=sys.stderr)
    print(f"Made a working copy. Next: cd {quote(str(folder))} && sentorder run")


def run(context: Context) -> None:
    """Run the working copy's experiment.

    All arguments go to Snakemake, with `--cores all` unless they set the cores or a profile.

    \b
    Examples:
      sentorder run
      sentorder run --dry-run
      sentorder run --config experiment=cpu
    """
    if not (root := enclosing_copy()):
        raise InputError(
            f"{Path.cwd()} is not in a working copy. Make one with `sentorder init FOLDER`, "
            "and run this in that folder."
        )
    cores = [] if any(map(SETS_CORES.fullmatch, context.args)) else ["--cores=all"]
    os.chdir(root)
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *cores, *context.args])


def enclosing_copy() -> Path | None:
    folders = (Path.cwd(), *Path.cwd().parents)
    marks = ("Snakefile", "params.yaml", "workflow/sentorder")
    return next((f for f in folders if all((f / mark).exists() for mark in marks)), None)
