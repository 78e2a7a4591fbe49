"""Results of releases up to 8f08994, which had a `<key>.key` file where there is now a record.

Nothing of theirs is lost: `data/_store/` keeps a copy of every old model and file of scores.
"""

import shutil
from functools import cache
from pathlib import Path
from typing import Any

from sentorder.models.card import CARD, CARD_FILE
from sentorder.pipeline.record import Record, folder_of, stage_of
from sentorder.support.hashes import combined_hash, file_hashes
from sentorder.support.storage import FileFormat
from sentorder.support.workspace import building

STORE = Path("data/_store")
KEY = FileFormat("key", 1)
KEY_FILES = f"{'[0-9a-f]' * 16}.key"
PUBLISHED = FileFormat("published", 1)


def record_of(job: Any) -> Record | None:
    """Return the record of a job's result, after converting an earlier release's key file."""
    folder = folder_of(job)
    restore_from_store(job.wildcards.experiment)
    record = Record.read(folder)
    key_file = next(folder.glob(KEY_FILES), None)
    if (record and record.params) or not key_file or stage_of(job) == "report":
        return record
    key = KEY.read_json(key_file)
    place = Path(*folder.parts[2:])
    kept = STORE / place / key_file.stem
    if stage_of(job) in ("train", "score") and not kept.exists():
        with building(kept, STORE / "copying") as work:
            shutil.copytree(folder, work, dirs_exist_ok=True)
    files = {name: sha for name, sha in file_hashes(folder).items() if name in key.get("files", ())}
    runs = [run | {"stage": stage_of(job), "result": str(place)} for run in key.get("made", ())]
    # With no params the record matches nothing, so the job runs again unless it is touched.
    record = Record(folder, str(job.rule), files=files, runs=runs)
    if combined_hash(files) == key.get("digest") and is_wanted_model(job):
        wanted = Record.wanted_by(job)
        then = {Path(*Path(name).parts[2:-1]): sha for name, sha in key["inputs"].items()}
        record.params = wanted.params
        for name, now in wanted.inputs.items():
            record.inputs[name] = then.get(Path(*Path(name).parts[2:-1]), now)
    record.write()
    if record.params or str(job.rule) != "train_scorer":  # other settings may yet suit a model
        key_file.unlink()
    return record


def is_wanted_model(job: Any) -> bool:
    """Say whether a scorer's card shows that it was trained with the settings of now."""
    if str(job.rule) != "train_scorer":
        return False
    card = CARD.read_json(folder_of(job) / CARD_FILE)
    wanted = job.params.settings
    is_alike = all(
        card["settings"].get(name) == wanted[name] for name in wanted.keys() - {"encoder"}
    )
    has_same_start = ("start" in card) == bool(job.input.start)
    encoder = wanted["encoder"] if job.input.local else job.params.encoder
    return is_alike and has_same_start and (card["encoder"] or "") == encoder


@cache
def restore_from_store(experiment: str) -> None:
    """Copy back, once, the results that an experiment last used and that only the store has."""
    listings = STORE / "published" / experiment
    if not listings.is_dir() or (listings / "restored").exists():
        return
    for listing in listings.glob("*.json"):
        for place, (key, _) in PUBLISHED.read_json(listing)["results"].items():
            target = Path("data", experiment, place)
            is_wanted = place.startswith(("corpora", "models", "scores"))
            is_taken = any(target.glob(KEY_FILES)) or Record.read(target)
            if is_wanted and not is_taken and (STORE / place / key).is_dir():
                shutil.copytree(STORE / place / key, target, dirs_exist_ok=True)
    (listings / "restored").touch()
