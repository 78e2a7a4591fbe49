"""`sentorder init` and `sentorder run`: create a working copy of the workflow, and run it."""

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
    "Snakefile",
    "params.yaml",
    "dvc.yaml",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
    "corpora/README.md",
    "docs",
    "profiles",
    "workflow/rules",
    "workflow/scripts",
    "corpora/invented_abstracts.txt",
    "config",
    "data/shipped",
    "workflow/envs",
    "workflow/report",
    "workflow/schemas",
)
SKIPPED_FOLDERS = {"__pycache__", "template"}
# The Snakemake flags that set the number of cores, directly or through a profile.
CORES_FLAG_PATTERN = re.compile(r"--(cores|jobs|profile|workflow-profile)(=.*)?|-[cj](\d*|all)")


def init(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="The folder to create the copy in.")],
) -> None:
    """Create your own copy of the research workflow.

    The workflow uses Snakemake to train and evaluate models, and to reproduce the papers' tables.
    The copy has its own settings (params.yaml), source code and docs, and is a git and DVC
    repository. You do not need one to order or check your own text.

    \b
    Example:
      sentorder init study && cd study && sentorder run
    """
    # An installed wheel has a template folder. In a checkout, the repository is the template.
    template = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]
    sources = {name: template / name for name in WORKFLOW_FILES}
    sources["workflow/sentorder"] = PACKAGE
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new folder.")
    for name in sources:
        if os.path.lexists(folder / name):
            raise InputError(f"{folder} already has {name}, and was left alone. Name a new folder.")
    if folder.resolve().is_relative_to(PACKAGE):
        raise InputError(f"{folder} is inside sentorder's own source code. Name another folder.")
    for name, source in sources.items():
        copy_files(source, folder / name)
    if not shutil.which("git") or subprocess.call(["git", "init", "--quiet"], cwd=folder) != 0:
        print("DVC needs git: install it, and run `git init` in the folder.", file=sys.stderr)
    print(f"Made a working copy. Next: cd {quote(str(folder))} && sentorder run")


def copy_files(source: Path, destination: Path) -> None:
    """Copy a file, or all the files under a folder except those in `SKIPPED_FOLDERS`."""
    files = source.rglob("*") if source.is_dir() else [source]
    for file in files:
        relative_path = file.relative_to(source)
        if file.is_file() and SKIPPED_FOLDERS.isdisjoint(relative_path.parts):
            target = destination / relative_path
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)


def run(context: Context) -> None:
    """Run the research workflow in a copy made by `init`.

    It runs the experiment that params.yaml selects. All arguments are passed on to Snakemake, with
    `--cores all` added unless they set the number of cores or a profile.

    \b
    Examples:
      sentorder run
      sentorder run --dry-run
      sentorder run --config experiment=cpu
    """
    root = find_working_copy()
    if root is None:
        raise InputError(
            f"{Path.cwd()} is not in a working copy. Make one with `sentorder init FOLDER`, "
            "and run this in that folder."
        )
    sets_cores = any(map(CORES_FLAG_PATTERN.fullmatch, context.args))
    cores = [] if sets_cores else ["--cores=all"]
    os.chdir(root)
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *cores, *context.args])


def find_working_copy() -> Path | None:
    """Return the root of the working copy that contains the current folder, if there is one."""
    markers = ("Snakefile", "params.yaml", "workflow/sentorder")
    for folder in (Path.cwd(), *Path.cwd().parents):
        if all((folder / marker).exists() for marker in markers):
            return folder
    return None
