"""The figures of sentence ordering."""

from itertools import product
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sentorder.evaluation.metrics import METRICS, pooled
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.evaluation.summary import System
from sentorder.report.names import decoder_name, scorer_name
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.figure import COLOURS, Gallery, panels

LEAST_DOCUMENTS_A_POINT = 15
MEASURES = {"dev_loss": "loss", "dev_accuracy": "pairs in the right order (%)"}
LINES = list(product(("o-", "s--", "^-."), COLOURS[:-1]))


def indexing_leak(runs: list[OrderingRun], gallery: Gallery) -> None:
    figure, axes = panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        rows = run.summary[run.summary["scorer"] == run.lead]
        subset = "cyclic" if "cyclic" in set(rows["subset"]) else "all"
        rows = rows[rows["subset"] == subset]
        for i, (indexing, marker) in enumerate(zip(INDEXINGS, "^ov", strict=True)):
            dots = rows[rows["indexing"] == indexing]
            places = np.arange(len(dots)) + 0.2 * (i - 1)
            colour = COLOURS[(4, 3, 0)[i]]
            panel.vlines(places, dots["tau_low"], dots["tau_high"], color=colour)
            panel.plot(places, dots["tau"], marker, color=colour, label=f"{indexing} numbering")
        names = [fill(decoder_name(name), 11, break_long_words=False) for name in dots["decoder"]]
        style: dict[str, Any] = {"rotation": 35, "ha": "right"} if len(names) > 5 else {}
        panel.set_xticks(range(len(dots)), names, fontsize=9, parse_math=False, **style)
        documents = f"{rows['documents'].iloc[0]:,} documents{' with a cycle' * (subset != 'all')}"
        panel.set_title(f"{run.title}: {documents}", fontsize=11, parse_math=False)
        panel.set_ylabel("Kendall's tau, with 95% interval")
    gallery.add(figure, "What the numbering of nodes does to each decoder", "indexing_leak")


def accuracy_by_length(runs: list[OrderingRun], gallery: Gallery) -> None:
    styles: dict[System, tuple[str, str]] = {}  # the panels share one legend
    figure, axes = panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        lengths = run.outcomes.documents[run.lead]["sentences"].to_numpy()
        bins = length_bins(lengths)
        systems = [
            system
            for system in run.outcomes.fractions
            if system.is_fair
            and (system.scorer == run.lead or system == run.best_of(system.scorer))
        ]
        for system in systems:
            line, colour = styles.setdefault(system, LINES[len(styles) % len(LINES)])
            fractions = run.outcomes.fractions[system]
            accuracy = [pooled(fractions[members])[METRICS.index("acc")] for members in bins]
            middles = [lengths[members].mean() for members in bins]
            label = run.system_name(system)
            panel.plot(middles, accuracy, line, markersize=4, color=colour, label=label)
        chance = [100 / middle for middle in middles]
        panel.plot(middles, chance, "x:", color=COLOURS[-1], label="chance")
        panel.set(xlabel="sentences in the document", ylabel="sentences in place (%)")
        panel.set_ylim(bottom=0)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    gallery.add(figure, "Accuracy by length, under a shuffled numbering", "accuracy_by_length")


def length_bins(lengths: np.ndarray) -> list[np.ndarray]:
    """Return masks of documents, with rare lengths pooled with their neighbours."""
    bins, members = [], np.zeros(len(lengths), bool)
    for length in np.unique(lengths):
        members = members | (lengths == length)
        if min(members.sum(), (lengths > length).sum()) >= LEAST_DOCUMENTS_A_POINT:
            bins.append(members)
            members = np.zeros(len(lengths), bool)
    return [*bins, members]


def training_convergence(curves: pd.DataFrame, gallery: Gallery, titles: dict[str, str]) -> None:
    """Give each training a row: its losses, and its accuracy. The star is on the one that chose."""
    groups = list(curves.groupby(["dataset", "scorer"], sort=False))
    named = [f"{titles[name]}: {scorer_name(scorer)}" for (name, scorer), _ in groups]
    figure, axes = panels([name for name in named for _ in MEASURES], 2 if len(groups) < 3 else 4)
    for panel, ((_, curve), measure) in zip(axes, product(groups, MEASURES), strict=True):
        steps, kept = curve["step"], curve[curve["chosen"]]
        if measure == "dev_loss":
            panel.plot(steps, curve["train_loss"], "o--", color=COLOURS[1], label="train")
        panel.plot(steps, curve.get(measure, steps * np.nan), "o-", color=COLOURS[3], label="dev")
        for step in kept["step"]:
            panel.axvline(step, color=COLOURS[-1], linestyle=":", label="checkpoint kept")
        if measure in set(curve["chosen_by"]):
            panel.plot(kept["step"], kept[measure], "k*", ms=14, label="the best, which picked it")
        panel.set(xlabel="training steps", ylabel=MEASURES[measure])
    gallery.add(figure, "Training convergence", "training_convergence")
