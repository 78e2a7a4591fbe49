"""Replace the package's ready model, and record its data, metrics and limits in its card."""

import json
import logging
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from sentorder.corpora.documents import COUNTS_FORMAT
from sentorder.models.card import CARD_FILE, copy_model, read_card, write_card
from sentorder.reranking.judge import JUDGE_FILE, copy_judge
from sentorder.scoring.set.delta import copy_model_as_delta
from sentorder.support.errors import InputError
from sentorder.support.workspace import atomic_folder

LIMITS = (
    "It was trained only on English.",
    "It learned how texts are usually structured, not facts, so it may misplace steps, dates and "
    "parts of a proof.",
    "Most documents of more than five sentences are ordered with at least one error. Check "
    "`confidence`.",
    "It reads only the first 64 tokens of each unit, so it places a paragraph by its opening.",
    "The language model may have seen the test texts during pretraining.",
)
# The metrics of one model differ a little between processors.
TAU_TOLERANCE = 0.01

Card = dict[str, Any]
MetricRows = list[dict[str, Any]]  # one row per test dataset

log = logging.getLogger(__name__)


def ship(
    out: Path, model: Path, mixes: dict[str, list[Path]], table: Path | None, notes: dict[str, str]
) -> None:
    """Write `model` to `out` as the ready model. Raise an error if the one there is better.

    `mixes` lists the folders of training data under "scorer" and "judge", for whichever of the two
    was newly trained. A new scorer is stored as a delta from its pretrained encoder. `table` is a
    CSV file of test metrics, and `notes` gives each dataset's description and license.
    """
    sources = {part: {"sources": count_sources(folders, notes)} for part, folders in mixes.items()}
    figures = None
    if table:
        figures = json.loads(pd.read_csv(table).round(3).to_json(orient="records"))
    old_card = read_card(out) if (out / CARD_FILE).exists() else {}
    if old_card and (regression := find_regression(old_card, read_card(model), figures)):
        raise InputError(
            f"The ready model was left as it is, because the new one {regression}. To replace it "
            f"anyway, move {out} away first."
        )
    with atomic_folder(out, out.with_name(f".{out.name}.shipping")) as folder:
        if "scorer" in mixes:
            copy_model_as_delta(folder, model, sources["scorer"] | {"limits": LIMITS})
            copy_judge(model, folder)
        else:
            copy_model(folder, model, {})
        card = read_card(folder)
        if "judge" in mixes:
            card["judge"] |= sources["judge"]
        if figures:
            card["figures"] = figures
        write_card(folder, card)
    log.warning("%s", describe_changes(old_card, read_card(out), out))


def count_sources(mixes: list[Path], notes: dict[str, str]) -> dict[str, Any]:
    """Return the note and the document counts of each dataset that the mixes drew from.

    `drawn` is summed over the mixes. The other counts are those of the mix that drew the most,
    because every mix draws from the start of a dataset, so that one includes the others' documents.
    """
    counts_by_dataset = defaultdict(list)
    for mix in mixes:
        for name, counts in COUNTS_FORMAT.read_json(mix / "counts.json")["mix"].items():
            counts_by_dataset[name].append(counts)
    sources = {}
    for name, mix_counts in counts_by_dataset.items():
        largest = max(mix_counts, key=itemgetter("drawn"))
        total_drawn = sum(counts["drawn"] for counts in mix_counts)
        sources[name] = {"note": notes[name]} | largest | {"drawn": total_drawn}
    return sources


def find_regression(old_card: Card, new_card: Card, figures: MetricRows | None) -> str | None:
    """Return how the new model falls short of the old one, as part of a sentence, or None.

    If both have test metrics (`figures`), the new ones must cover as many documents of each old
    test set, and their mean tau must not be lower by more than `TAU_TOLERANCE`. That is the tau
    after reranking, unless the new model's judge is still to be trained.
    """
    old_rows = {row["dataset"]: row for row in old_card.get("figures", ())}
    if figures is None or not old_rows:
        return None
    new_rows = {row["dataset"]: row for row in figures}
    unmeasured = [
        name
        for name, row in old_rows.items()
        if new_rows.get(name, {}).get("documents", 0) < row["documents"]
    ]
    if unmeasured:
        return f"was not measured on as many documents of {', '.join(unmeasured)}"
    column = "tau" if "judge" in old_card and "judge" not in new_card else "reranked_tau"
    old_tau = fmean(old_rows[name][column] for name in old_rows)
    new_tau = fmean(new_rows[name][column] for name in old_rows)
    if new_tau < old_tau - TAU_TOLERANCE:
        return f"has a mean tau of {new_tau:.3f}, and the current one has {old_tau:.3f}"
    return None


def describe_changes(old_card: Card, new_card: Card, out: Path) -> str:
    """Return a message that lists the weight files and card entries that shipping changed."""
    old_hashes = old_card.get("sha256", {})
    changes = [
        name for name, digest in new_card["sha256"].items() if old_hashes.get(name) != digest
    ]
    for key in ("thorough", "check", "figures"):
        if key in new_card and new_card[key] != old_card.get(key):
            changes.append(f"`{key}`")
    message = f"Shipped to {out}. New: {', '.join(changes) or 'nothing'}."
    if "judge" in old_card and "judge" not in new_card:
        message += " It has no judge: ship the experiment `judge`."
    elif JUDGE_FILE in changes and new_card.keys() & {"thorough", "check"}:
        message += " Refit what builds on the judge: ship `thorough`, and then `checking`."
    if "thorough" in old_card and "thorough" not in new_card:
        message += " It has no fitted thorough mode: ship the experiment `thorough`."
    if "check" in old_card and "check" not in new_card:
        message += " It has no fitted weights for `check`: ship the experiment `checking` next."
    return message
