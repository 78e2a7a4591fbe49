"""The output folder of `sentorder train`: check that it is safe to replace, and replace it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sentorder.models.card import CARD, CARD_FILE
from sentorder.support.errors import InputError
from sentorder.support.hashes import value_hash
from sentorder.support.workspace import atomic_folder

TITLES_FILE = "titles.json"


def check_destination(out: Path, task: str, *inputs: Path) -> None:
    """Raise an error unless `out` is absent, empty, or holds only a model for this task.

    Training replaces the whole folder, so it must not contain an input or the current folder.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a new folder for the model.")
    for path in (*inputs, Path.cwd()):
        if out.resolve() in (path.resolve(), *path.resolve().parents, *path.absolute().parents):
            name = "the current folder" if path == Path.cwd() else path
            raise InputError(f"{out} holds {name}. Name a new folder for the model.")
    existing_task, model_files = identify_model(out)
    if existing_task and existing_task != task:
        raise InputError(
            f"{out} holds a model for {existing_task}. Name a new folder, or delete that one."
        )
    other_files = {path.name for path in out.glob("*")} - {*model_files, ".DS_Store"}
    if other_files:
        raise InputError(
            f"{out} holds {min(other_files)}, which is not part of a model. Name a new folder."
        )


def identify_model(folder: Path) -> tuple[str | None, list[str]]:
    """Return the task and the file names of the model in a folder, or (None, []) if there is none.

    The model's main file is read, because a user's own file could have the same name.
    """
    from sentorder.generation.titles.model import TITLE_MODEL

    with suppress(InputError):
        return "ordering", [CARD_FILE, *CARD.read_json(folder / CARD_FILE)["files"]]
    with suppress(InputError):
        TITLE_MODEL.read_json(folder / TITLES_FILE)
        return "titles", [TITLES_FILE]
    return None, []


@contextmanager
def staging_folder(out: Path, task: str, run_identity: Any) -> Iterator[Path]:
    """Yield a hidden folder to train in, which replaces `out` if the block succeeds.

    After an interruption, a run with the same `run_identity` gets the same folder, and so can
    resume from its checkpoint. A lock keeps two runs from training the same `out` at once. `out` is
    checked again with `check_destination` just before it is replaced.
    """
    out = out.resolve()
    work_folder = out.with_name(f".{out.name}.training")
    folder = work_folder / value_hash(run_identity)
    work_folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work_folder / "lock", blocking=False):
            with atomic_folder(out, folder):
                yield folder
                check_destination(out, task)  # files may have been added during training
            shutil.rmtree(work_folder)
    except Timeout as error:
        raise InputError(f"Another run is training {out}. Wait, or name another folder.") from error
    except InputError:
        has_saved_work = any(work_folder.glob("*/*"))
        if not has_saved_work:
            shutil.rmtree(work_folder)
        raise
