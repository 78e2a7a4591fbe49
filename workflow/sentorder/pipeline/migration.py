"""Convert the results of releases up to 8f08994, which have a `<key>.key` file and no record.

Nothing is lost: `data/_store/` keeps a copy of every old model and every old file of scores.
"""

import shutil
from functools import cache
from pathlib import Path
from typing import Any

from sentorder.models.card import CARD, CARD_FILE
from sentorder.pipeline.record import Record, result_folder, stage_of
from sentorder.support.hashes import combined_hash, file_hashes
from sentorder.support.storage import FileFormat
from sentorder.support.workspace import atomic_folder

STORE = Path("data/_store")
KEY = FileFormat("key", 1)
KEY_FILE_GLOB = f"{'[0-9a-f]' * 16}.key"
PUBLISHED = FileFormat("published", 1)


def read_or_migrate_record(job: Any) -> Record | None:
    """Return the record of a job's result, or None, after converting any old key file.

    The first call for an experiment also copies its old results back from the store.
    """
    folder = result_folder(job)
    restore_from_store(job.wildcards.experiment)
    record = Record.read(folder)
    key_file = next(folder.glob(KEY_FILE_GLOB), None)
    if (record and record.params) or not key_file or stage_of(job) == "report":
        return record
    return migrate_key_file(job, key_file)


def migrate_key_file(job: Any, key_file: Path) -> Record:
    """Write and return a record for an old result, after backing up a model or scores.

    Only an intact model that was trained with the current settings gets the job's params. A record
    without params matches no job, so any other result is made again unless it is touched.
    """
    folder = result_folder(job)
    key = KEY.read_json(key_file)
    result_name = Path(*folder.parts[2:])  # without data/<experiment>/
    backup = STORE / result_name / key_file.stem
    if stage_of(job) in ("train", "score") and not backup.exists():
        with atomic_folder(backup, STORE / "copying") as work:
            shutil.copytree(folder, work, dirs_exist_ok=True)
    files = {name: sha for name, sha in file_hashes(folder).items() if name in key.get("files", ())}
    location = {"stage": stage_of(job), "result": str(result_name)}
    runs = [run | location for run in key.get("made", ())]
    record = Record(folder, str(job.rule), files=files, runs=runs)
    if combined_hash(files) == key.get("digest") and is_model_with_current_settings(job):
        expected = Record.expected_for(job)
        record.params = expected.params
        # Keep the old hashes of the inputs, so that the model is retrained if its data changed.
        old_hashes = {result_containing(name): sha for name, sha in key["inputs"].items()}
        for name, current_hash in expected.inputs.items():
            record.inputs[name] = old_hashes.get(result_containing(name), current_hash)
    record.write()
    # An unmatched model keeps its key file, because a later run's settings may match it.
    if record.params or str(job.rule) != "train_scorer":
        key_file.unlink()
    return record


def result_containing(file: str) -> Path:
    """Return the name of a file's result: its folder without the leading `data/<experiment>/`."""
    return Path(*Path(file).parts[2:-1])


def is_model_with_current_settings(job: Any) -> bool:
    """Return whether the job trains a scorer, and the existing model card has its settings."""
    if str(job.rule) != "train_scorer":
        return False
    card = CARD.read_json(result_folder(job) / CARD_FILE)
    settings = job.params.settings
    names = settings.keys() - {"encoder"}
    has_same_settings = all(card["settings"].get(name) == settings[name] for name in names)
    has_same_start = ("start" in card) == bool(job.input.start)
    encoder = settings["encoder"] if job.input.local else job.params.encoder
    return has_same_settings and has_same_start and (card["encoder"] or "") == encoder


@cache
def restore_from_store(experiment: str) -> None:
    """Copy back the results that an experiment last used and that exist only in the store.

    This happens once: a marker file named `restored` prevents it in later runs.
    """
    listings = STORE / "published" / experiment
    if not listings.is_dir() or (listings / "restored").exists():
        return
    for listing in listings.glob("*.json"):
        for result_name, (key, _) in PUBLISHED.read_json(listing)["results"].items():
            stored = STORE / result_name / key
            target = Path("data", experiment, result_name)
            is_expensive = result_name.startswith(("corpora", "models", "scores"))
            is_present = any(target.glob(KEY_FILE_GLOB)) or Record.read(target)
            if is_expensive and not is_present and stored.is_dir():
                shutil.copytree(stored, target, dirs_exist_ok=True)
    (listings / "restored").touch()
