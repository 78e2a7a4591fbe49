"""The ready model as the package holds it, with its data, figures and limits in its card."""

import json
from pathlib import Path

import pandas as pd

from sentorder.corpora.documents import COUNTS
from sentorder.scoring.set.difference import write_difference

LIMITS = (
    "It was trained on English alone.",
    "It knows the usual shapes of a text, and no facts: steps, dates and proofs may be misplaced.",
    "Most documents of more than five sentences come out with some error. Read `confidence`.",
    "It reads the first 64 tokens of a unit, so it judges a paragraph by its opening.",
    "The language model may have met the test texts in pre-training.",
)


def ship(out: Path, model: Path, mix: Path, table: Path, notes: dict[str, str]) -> None:
    """`notes` say what each dataset of the mix is, and on what terms it is published."""
    kinds = COUNTS.read_json(mix / "counts.json")["mix"]
    facts = {
        "sources": {name: {"note": notes[name], **tally} for name, tally in kinds.items()},
        "figures": json.loads(pd.read_csv(table).round(3).to_json(orient="records")),
        "limits": LIMITS,
    }
    write_difference(out, model, facts)
