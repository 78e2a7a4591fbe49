"""The dear part of a run, in a form small enough for git."""

import logging
from pathlib import Path

from sentorder.models.card import CARD_FILE
from sentorder.pipeline import store
from sentorder.pipeline.hashes import hash_of
from sentorder.scoring.set.difference import DIFFERENCE_FILE
from sentorder.support.errors import InputError
from sentorder.support.workspace import building

PACKED = Path("packed")
DEAR_JOBS = {"score_documents", "rerank"}

log = logging.getLogger(__name__)


def pack(experiment: str, wanted: list[Path]) -> None:
    """Add what is finished to `packed/<experiment>/`, which is laid out as the store is."""
    keys = {r: store.key_file(r, r.name) for r in wanted if store.is_fresh(r)}
    small_models = {result for result in keys if DIFFERENCE_FILE in keys[result]["files"]}
    if not (packed := small_models | {r for r in keys if keys[r]["job"] in DEAR_JOBS}):
        raise InputError(f"'{experiment}' has no scores to pack. Run its `score` stage first.")
    # A result is made again if an input is, so those go too. Each is listed after its inputs.
    for result in reversed(keys):
        if result in packed:
            read = keys.keys() & map(Path, keys[result]["inputs"])
            packed |= {each for each in read if each.parts[2] != "corpora"}
    for result in packed:
        content, target = keys[result], PACKED / experiment / result.relative_to(store.STORE)
        if result.parts[2] == "models" and result not in small_models:
            card = {name: size for name, size in content["files"].items() if name == CARD_FILE}
            content |= {"files": card, "packed_digest": hash_of(result, card)}
        with building(target, store.work_folder(target)) as work:
            store.copy_files(result, work, content["files"])
            store.KEY.write_json(work / f"{result.name}.key", content)
    log.warning("Packed %d results into %s", len(packed), PACKED / experiment)
