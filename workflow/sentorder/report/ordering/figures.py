"""The figures of sentence ordering."""

from itertools import product
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sentorder.evaluation.metrics import METRICS, pool_fractions
from sentorder.evaluation.outcomes import System
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.report.names import decoder_name, scorer_name
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.figure import COLORS, FigureWriter, make_panels

MIN_DOCUMENTS_PER_POINT = 15
AXIS_LABELS = {"dev_loss": "loss", "dev_accuracy": "pairs in the right order (%)"}
LINE_STYLES = list(product(("o-", "s--", "^-."), COLORS[:-1]))


def plot_indexing_leak(runs: list[OrderingRun], writer: FigureWriter) -> None:
    """Plot the tau of each decoder on the first scorer, under the three numberings.

    Only documents with a cycle are used, unless the dataset has none.
    """
    figure, axes = make_panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        rows = run.summary[run.summary["scorer"] == run.first_scorer]
        subset = "cyclic" if "cyclic" in set(rows["subset"]) else "all"
        rows = rows[rows["subset"] == subset]
        for i, (numbering, marker) in enumerate(zip(INDEXINGS, "^ov", strict=True)):
            dots = rows[rows["indexing"] == numbering]
            x = np.arange(len(dots)) + 0.2 * (i - 1)
            color = COLORS[(4, 3, 0)[i]]
            panel.vlines(x, dots["tau_low"], dots["tau_high"], color=color)
            panel.plot(x, dots["tau"], marker, color=color, label=f"{numbering} numbering")
        names = [fill(decoder_name(name), 11, break_long_words=False) for name in dots["decoder"]]
        style: dict[str, Any] = {"rotation": 35, "ha": "right"} if len(names) > 5 else {}
        panel.set_xticks(range(len(dots)), names, fontsize=9, parse_math=False, **style)
        title = f"{run.title}: {rows['documents'].iloc[0]:,} documents"
        if subset == "cyclic":
            title += " with a cycle"
        panel.set_title(title, fontsize=11, parse_math=False)
        panel.set_ylabel("Kendall's tau, with 95% interval")
    writer.write(figure, "The effect of the sentence numbering on each decoder", "indexing_leak")


def plot_accuracy_by_length(runs: list[OrderingRun], writer: FigureWriter) -> None:
    """Plot the percentage of sentences in the correct position against document length.

    There is a line for each decoder of the first scorer, and for each other scorer's default
    system. Only shuffled or given numberings are used.
    """
    styles: dict[System, tuple[str, str]] = {}  # the panels share one legend
    figure, axes = make_panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        lengths = run.outcomes.documents[run.first_scorer]["sentences"].to_numpy()
        bins = length_bins(lengths)
        mean_lengths = [lengths[mask].mean() for mask in bins]
        for system, fractions in run.outcomes.fractions.items():
            if not system.is_fair:
                continue
            if system.scorer != run.first_scorer and system != run.default_system(system.scorer):
                continue
            line, color = styles.setdefault(system, LINE_STYLES[len(styles) % len(LINE_STYLES)])
            accuracy = [pool_fractions(fractions[mask])[METRICS.index("acc")] for mask in bins]
            label = run.system_name(system)
            panel.plot(mean_lengths, accuracy, line, markersize=4, color=color, label=label)
        chance = [100 / length for length in mean_lengths]
        panel.plot(mean_lengths, chance, "x:", color=COLORS[-1], label="chance")
        panel.set(xlabel="sentences in the document", ylabel="sentences in place (%)")
        panel.set_ylim(bottom=0)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    writer.write(figure, "Accuracy by length, under a shuffled numbering", "accuracy_by_length")


def length_bins(lengths: np.ndarray) -> list[np.ndarray]:
    """Return a mask of documents for each length, with rare lengths pooled with their neighbors."""
    bins = []
    mask = np.zeros(len(lengths), bool)
    for length in np.unique(lengths):
        mask = mask | (lengths == length)
        if min(mask.sum(), (lengths > length).sum()) >= MIN_DOCUMENTS_PER_POINT:
            bins.append(mask)
            mask = np.zeros(len(lengths), bool)
    return [*bins, mask]


def plot_training_convergence(
    curves: pd.DataFrame, writer: FigureWriter, titles: dict[str, str]
) -> None:
    """Plot each model's losses and dev accuracy in two panels. `titles` labels the datasets."""
    groups = list(curves.groupby(["dataset", "scorer"], sort=False))
    names = [f"{titles[dataset]}: {scorer_name(scorer)}" for (dataset, scorer), _ in groups]
    columns = 2 if len(groups) < 3 else 4
    figure, axes = make_panels([name for name in names for _ in AXIS_LABELS], columns)
    for panel, ((_, curve), metric) in zip(axes, product(groups, AXIS_LABELS), strict=True):
        steps = curve["step"]
        kept = curve[curve["chosen"]]
        if metric == "dev_loss":
            panel.plot(steps, curve["train_loss"], "o--", color=COLORS[1], label="train")
        panel.plot(steps, curve.get(metric, steps * np.nan), "o-", color=COLORS[3], label="dev")
        for step in kept["step"]:
            panel.axvline(step, color=COLORS[-1], linestyle=":", label="checkpoint kept")
        if metric in set(curve["chosen_by"]):
            panel.plot(kept["step"], kept[metric], "k*", ms=14, label="metric that selected it")
        panel.set(xlabel="training steps", ylabel=AXIS_LABELS[metric])
    writer.write(figure, "Training convergence", "training_convergence")
