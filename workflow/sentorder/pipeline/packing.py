"""The dear part of a run, small enough for git: scores, and models' cards or differences."""

import logging
from pathlib import Path

from sentorder.models.card import CARD_FILE
from sentorder.pipeline import store
from sentorder.pipeline.hashes import hash_of
from sentorder.scoring.set.difference import DIFFERENCE_FILE
from sentorder.support.errors import InputError
from sentorder.support.workspace import building

PACKED = Path("packed")

log = logging.getLogger(__name__)


def pack(experiment: str, wanted: list[Path]) -> None:
    """Add what is finished to `packed/<experiment>/`, which is laid out as the store is."""
    keys = {result: store.key_file(result, result.name) for result in wanted}
    scores = [r for r in wanted if keys[r].get("job") == "score_documents" and store.is_fresh(r)]
    if not scores:
        raise InputError(f"'{experiment}' has no scores to pack. Run its `score` stage first.")
    read = {Path(path) for result in scores for path in keys[result]["inputs"]}
    models = [result for result in wanted if result in read and result.parts[2] == "models"]
    for result in (*scores, *models):
        store.check_whole(result)
        content, target = keys[result], PACKED / experiment / result.relative_to(store.STORE)
        if result in models and DIFFERENCE_FILE not in content["files"]:
            card = {CARD_FILE: content["files"][CARD_FILE]}
            content |= {"files": card, "packed_digest": hash_of(result, card)}
        with building(target, store.work_folder(target)) as work:
            store.copy_files(result, work, content["files"])
            store.KEY.write_json(work / f"{result.name}.key", content)
    log.warning("Packed %d results into %s", len(scores) + len(models), PACKED / experiment)
