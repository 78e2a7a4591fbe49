"""The figures of training: the learning curves of a dataset's scorers, drawn over each other."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from sentorder.evaluation.significance import Z_95, proportion_interval
from sentorder.report.ordering.data_tables import scorers_with_curve
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.ordering.scorer_results import ScorerResults
from sentorder.report.rendering.figure import (
    COLORS,
    FigureWriter,
    line_style,
    plot_with_band,
    use_log_scale,
)

ACCURACY_LABEL = "dev pairs correct (%)"


def plot_training_convergence(runs: list[OrderingRun], writer: FigureWriter) -> None:
    """Plot the losses and the dev accuracy against the step, if any scorer has a learning curve.

    Each dataset and kind of scorer gets a row of two panels, since the kinds have different losses.
    """
    groups: dict[tuple[str, str], list[ScorerResults]] = {}
    for run in runs:
        for name in scorers_with_curve(run):
            groups.setdefault((run.title, run.scorers[name].kind), []).append(run.scorers[name])
    if not groups:
        return
    titles = [title for title, _ in groups for _ in range(2)]
    with writer.panels("training_convergence", titles, "training steps", "loss") as panels:
        styles: dict[str, Any] = {}
        for row, scorers in enumerate(groups.values()):
            loss_panel, accuracy_panel = panels[2 * row : 2 * row + 2]
            for scorer in scorers:
                style = line_style(styles, scorer.label)
                draw_losses(loss_panel, scorer, style)
                draw_accuracy(accuracy_panel, scorer, style)
            accuracy_panel.set_ylabel(ACCURACY_LABEL)
        # These empty lines explain the styles that all scorers share.
        panels[-1].plot([], [], "-", color=COLORS[-1], label="dev")
        panels[-1].plot([], [], "--", color=COLORS[-1], label="train")
        panels[-1].plot([], [], "*", markersize=6, color=COLORS[-1], label="checkpoint kept")
        for panel in panels:
            panel.set_xlim(left=0)
            panel.xaxis.set_major_locator(MaxNLocator(3, integer=True))


def draw_losses(panel: Axes, scorer: ScorerResults, style: dict[str, str]) -> None:
    """Draw a scorer's training loss, and its dev loss with an interval if the card has one."""
    columns = ["step", "train_loss", "dev_loss", "dev_loss_se"]
    curve = pd.DataFrame(scorer.card["curve"]).reindex(columns=columns)
    margin = Z_95 * curve["dev_loss_se"]
    bounds = [curve["dev_loss"] - margin, curve["dev_loss"] + margin]
    plot_with_band(panel, curve["step"], curve["dev_loss"], bounds, scorer.label, **style)
    panel.plot(curve["step"], curve["train_loss"], "--", linewidth=0.6, color=style["color"])


def draw_accuracy(panel: Axes, scorer: ScorerResults, style: dict[str, str]) -> None:
    """Draw a scorer's dev accuracy against the step, and mark the checkpoint that was kept."""
    steps, accuracy, bounds = accuracy_curve(scorer)
    plot_with_band(panel, steps, accuracy, bounds, scorer.label, **style)
    is_kept = steps == scorer.card["metrics"]["step"]
    panel.plot(steps[is_kept], accuracy[is_kept], "*", markersize=6, color=style["color"])


def accuracy_curve(scorer: ScorerResults) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the steps of a learning curve, their dev accuracies, and those 95% intervals.

    A scorer that evaluates whole documents gets the interval for that many trials, which is
    conservative, because the pairs of one document are not independent.
    """
    curve = pd.DataFrame(scorer.card["curve"]).reindex(columns=["step", "dev_accuracy"])
    accuracy = curve["dev_accuracy"].to_numpy()
    data = scorer.card["data"]
    trials = data.get("dev_pairs") or data.get("dev_documents", np.nan)
    return curve["step"].to_numpy(), accuracy, 100 * proportion_interval(accuracy / 100, trials)


def plot_accuracy_by_pairs(runs: list[OrderingRun], writer: FigureWriter) -> None:
    """Plot dev accuracy against the training pairs seen, for datasets with several pair scorers."""
    groups = {}
    for run in runs:
        scorers = [run.scorers[name] for name in scorers_with_curve(run)]
        pair_scorers = [each for each in scorers if each.is_bertsp and len(each.card["curve"]) > 2]
        if len(pair_scorers) > 1:
            groups[run.title] = pair_scorers
    if not groups:
        return
    with writer.panels(
        "accuracy_by_pairs", list(groups), "training pairs seen", ACCURACY_LABEL
    ) as panels:
        styles: dict[str, Any] = {}
        for panel, scorers in zip(panels, groups.values(), strict=True):
            for scorer in scorers:
                steps, accuracy, bounds = accuracy_curve(scorer)
                shown = steps > 0  # a logarithmic axis has no 0
                pairs = steps[shown] * scorer.card["settings"]["batch_size"]
                style = line_style(styles, scorer.label)
                plot_with_band(
                    panel, pairs, accuracy[shown], bounds[:, shown], scorer.label, **style
                )
            use_log_scale(panel, "x")
            if np.log10(panel.dataLim.x1 / panel.dataLim.x0) < 1.5:  # too few powers of 10 to label
                panel.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
