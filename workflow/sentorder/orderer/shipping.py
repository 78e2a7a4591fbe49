"""The ready model as the package holds it, with its data, figures and limits in its card."""

import json
import logging
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from sentorder.corpora.documents import COUNTS
from sentorder.models.card import CARD_FILE, copy_model, read_card, write_card
from sentorder.reranking.judge import carry_judge
from sentorder.scoring.set.difference import write_difference
from sentorder.support.errors import InputError
from sentorder.support.workspace import building

LIMITS = (
    "It was trained on English alone.",
    "It knows the usual shapes of a text, and no facts: steps, dates and proofs may be misplaced.",
    "Most documents of more than five sentences come out with some error. Read `confidence`.",
    "It reads the first 64 tokens of a unit, so it judges a paragraph by its opening.",
    "The language model may have met the test texts in pre-training.",
)
# The same model's figures differ a little between processors.
TAU_TOLERANCE = 0.01

Card = dict[str, Any]

log = logging.getLogger(__name__)


def sources_of(mixes: list[Path], notes: dict[str, str]) -> dict[str, Any]:
    """Every mix draws from the start of a source, so the one that draws most has all its texts."""
    tallies = defaultdict(list)
    for mix in mixes:
        for name, tally in COUNTS.read_json(mix / "counts.json")["mix"].items():
            tallies[name].append(tally)
    return {
        name: {"note": notes[name]}
        | max(each, key=itemgetter("drawn"))
        | {"drawn": sum(tally["drawn"] for tally in each)}
        for name, each in tallies.items()
    }


def ship(
    out: Path, model: Path, mixes: dict[str, list[Path]], table: Path | None, notes: dict[str, str]
) -> None:
    """`mixes` has the data of the scorer, of the judge, or of neither, as each is new.

    `notes` say what each dataset is, and on what terms it is published.
    """
    sources = {part: {"sources": sources_of(each, notes)} for part, each in mixes.items()}
    figures = json.loads(pd.read_csv(table).round(3).to_json(orient="records")) if table else None
    old = read_card(out) if (out / CARD_FILE).exists() else None
    if old:
        check_no_loss(old, read_card(model), figures, out)
    with building(out, out.with_name(f".{out.name}.shipping")) as folder:
        if "scorer" in mixes:
            write_difference(folder, model, sources["scorer"] | {"limits": LIMITS})
            carry_judge(model, folder)
        else:
            copy_model(folder, model, {})
        card = read_card(folder)
        if "judge" in mixes:
            card["judge"] |= sources["judge"]
        if figures:
            card["figures"] = figures
        write_card(folder, card)
    log.warning("%s", account_of(old or {}, read_card(out), out))


def check_no_loss(old: Card, new: Card, figures: list[Card] | None, out: Path) -> None:
    """Refuse a model that lacks the ready one's judge, or is not shown to be as good as it."""
    before = {row["dataset"]: row for row in old.get("figures", ())}
    after = {row["dataset"]: row for row in figures or ()}
    unmeasured = [
        name
        for name, row in before.items()
        if after.get(name, {}).get("documents", 0) < row["documents"]
    ]
    fault = None
    if "judge" in old and "judge" not in new:
        fault = "has no judge"
    elif figures is not None and unmeasured:
        fault = f"was not measured on as many documents of {', '.join(unmeasured)}"
    elif figures is not None and before:
        old_tau, new_tau = (
            fmean(rows[n]["reranked_tau"] for n in before) for rows in (before, after)
        )
        if new_tau < old_tau - TAU_TOLERANCE:
            fault = f"has a mean tau of {new_tau:.3f}, where that one has {old_tau:.3f}"
    if fault:
        raise InputError(
            f"The ready model was left as it is, because the new one {fault}. To replace it all "
            f"the same, move {out} away first."
        )


def account_of(old: Card, new: Card, out: Path) -> str:
    hashes = old.get("sha256", {})
    parts = [name for name, digest in new["sha256"].items() if hashes.get(name) != digest]
    parts += [
        f"`{key}`" for key in ("check", "figures") if new.get(key, old.get(key)) != old.get(key)
    ]
    account = f"Shipped to {out}. New: {', '.join(parts) or 'nothing'}."
    if "check" in old and "check" not in new:
        account += " Its `check` is no longer fitted: ship the experiment `checking` next."
    return account
