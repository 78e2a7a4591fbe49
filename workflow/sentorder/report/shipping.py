"""The ready model as the package holds it, with its data, figures and limits in its card."""

import json
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from sentorder.corpora.documents import COUNTS
from sentorder.models.card import copy_model, read_card, write_card
from sentorder.reranking.judge import carry_judge
from sentorder.scoring.set.difference import write_difference

LIMITS = (
    "It was trained on English alone.",
    "It knows the usual shapes of a text, and no facts: steps, dates and proofs may be misplaced.",
    "Most documents of more than five sentences come out with some error. Read `confidence`.",
    "It reads the first 64 tokens of a unit, so it judges a paragraph by its opening.",
    "The language model may have met the test texts in pre-training.",
)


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
    if "scorer" in mixes:
        write_difference(out, model, sources["scorer"] | {"limits": LIMITS})
        carry_judge(model, out)
    else:
        copy_model(out, model, {})
    card = read_card(out)
    if "judge" in mixes:
        card["judge"] |= sources["judge"]
    if table:
        card["figures"] = json.loads(pd.read_csv(table).round(3).to_json(orient="records"))
    write_card(out, card)
