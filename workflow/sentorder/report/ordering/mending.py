"""The table of how often `check` and `insert` are right."""

from typing import Any

import numpy as np

from sentorder.evaluation.predictions import MENDING
from sentorder.mending.fitting import CORRUPTED_SHARE
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table, make_frame

# The stored trials: "sound" on clean passages, "spoilt" on corrupted ones, and "inserts".
# A trial has "stated", the score of the first suggestion, only if `check` made a suggestion.
Trials = dict[str, list[dict[str, Any]]]
TRIAL_KINDS = ("sound", "spoilt", "inserts")

TITLE = "The accuracy of check and insert"
NOTES = (
    "False alarms counts the unchanged passages that check flagged. In each corrupted passage one "
    "unit was moved by two or more places, and Found is the percentage in which the first "
    "suggestion names that unit. Mean score and Precision describe the first suggestions, "
    f"weighted as if {CORRUPTED_SHARE:.0%} of all passages were corrupted.",
    "For each insertion, one unit was removed from a passage and given to insert. A unit is "
    "rejected if insert says that it belongs nowhere. A foreign unit comes from another passage "
    "of the same dataset.",
)
HEADERS = {
    "words": "Words checked",
    "spoilt": "Corrupted passages",
    "named": "Found (%)",
    "stated": "Mean score (%)",
    "cured": "Precision (%)",
    "inserts": "Insertions",
    "chance": "Random guess (%)",
    "inserted": "Placed correctly (%)",
    "own_refused": "Own unit rejected (%)",
    "stranger_refused": "Foreign unit rejected (%)",
}
INSERT_COLUMNS = ("inserted", "own_refused", "stranger_refused")
FORMATS = dict.fromkeys(("named", "stated", "cured", "chance", *INSERT_COLUMNS), ".1f")


def mending_tables(runs: list[OrderingRun]) -> list[Table]:
    """Return a table for the default mode and one for thorough mode, each only if it was run."""
    default_trials = {}
    thorough_trials = {}
    for run in runs:
        if run.mending:
            trials = MENDING.read_json(run.mending / "mending.json")
            if trials["spoilt"]:
                default_trials[run.name] = trials
                if "thorough" in trials:
                    thorough_trials[run.name] = trials["thorough"]
    tables = []
    if default_trials:
        tables.append(mending_table("mending", TITLE, default_trials))
    if thorough_trials:
        title = f"{TITLE} in thorough mode"
        tables.append(mending_table("mending_thorough", title, thorough_trials))
    return tables


def mending_table(name: str, title: str, by_dataset: dict[str, Trials]) -> Table:
    """Return a table with a row for each dataset's trials, and one for all of them."""
    all_trials = {
        kind: [trial for trials in by_dataset.values() for trial in trials[kind]]
        for kind in TRIAL_KINDS
    }
    rows = [{"dataset": key} | summarize_trials(trials) for key, trials in by_dataset.items()]
    rows.append({"dataset": "all"} | summarize_trials(all_trials))
    return Table(name, title, make_frame(rows), list(NOTES), FORMATS, headers=HEADERS)


def summarize_trials(trials: Trials) -> dict[str, Any]:
    """Return the table's row for some trials. `HEADERS` says what its keys mean."""
    clean, corrupted, insertions = (trials[kind] for kind in TRIAL_KINDS)
    mean_score, precision = score_and_precision(clean, corrupted)
    row = {
        "words": sum(trial["words"] for trial in clean),
        "false_alarms": sum("stated" in trial for trial in clean),
        "spoilt": len(corrupted),
        "named": 100 * np.mean([trial["named"] for trial in corrupted]),
        "stated": mean_score,
        "cured": precision,
        "inserts": len(insertions),
        "chance": 100 * np.mean([1 / trial["gaps"] for trial in insertions]),
    }
    for column in INSERT_COLUMNS:
        if column in insertions[0]:  # thorough mode does not record rejections
            row[column] = 100 * np.mean([trial[column] for trial in insertions])
    return row


def score_and_precision(
    clean: list[dict[str, Any]], corrupted: list[dict[str, Any]]
) -> tuple[float | None, float | None]:
    """Return the mean score of the first suggestions, and the percentage that restore the order.

    Trials are weighted to the share of corrupted passages that the scores were fitted for. Both
    values are percentages, or None if `check` made no suggestion.
    """
    suggestions = []
    weights = []
    for trials, share in ((clean, 1 - CORRUPTED_SHARE), (corrupted, CORRUPTED_SHARE)):
        for trial in trials:
            if "stated" in trial:
                suggestions.append((trial["stated"], trial.get("cured", False)))
                weights.append(share / len(trials))
    if not suggestions:
        return None, None
    mean_score, precision = 100 * np.average(suggestions, 0, weights)
    return mean_score, precision
