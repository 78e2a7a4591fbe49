"""The figures of titles and summaries."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sentorder.decoding.selection.color_coding import best_color_count, success_probability
from sentorder.evaluation.significance import proportion_interval
from sentorder.report.names import decoder_name
from sentorder.report.published import TITLE_CONVERGENCE
from sentorder.report.rendering.figure import COLORS, FigureWriter, line_style, use_log_scale
from sentorder.report.selection.run import SelectionRun


def plot_color_coding_convergence(runs: list[SelectionRun], writer: FigureWriter) -> None:
    """Plot the percentage of graphs that color-coding has solved against its number of runs."""
    titles = [run.title for run in runs]
    labels = "random colorings", "graphs solved (%)"
    with writer.panels("color_coding_convergence", titles, *labels) as panels:
        for panel, run in zip(panels, runs, strict=True):
            draw_convergence(panel, run)


def draw_convergence(panel: Axes, run: SelectionRun) -> None:
    """Draw the measured curve with its interval, theory's curve, and any published points."""
    curve = run.convergence
    x = curve["runs"]
    graph_count = max(1, run.rows_of("color_coding")["colors"].count())
    low, high = 100 * proportion_interval(curve["measured"].to_numpy() / 100, graph_count)
    panel.fill_between(x, low, high, step="post", color=COLORS[3], alpha=0.15, linewidth=0)
    panel.step(x, curve["measured"], where="post", color=COLORS[3], label="measured")
    panel.plot(x, curve["theory"], "--", color=COLORS[1], label="theory")
    last_run = max(len(curve), 10)
    if run.task == "titles":
        percents = [90, 100]
        published = [TITLE_CONVERGENCE[f"runs_for_{percent}"] for percent in percents]
        panel.plot(published, percents, "kx", markersize=4, label="published")
        last_run = max(last_run, *published)
    use_log_scale(panel, "x")
    panel.set(xlim=(1, last_run), ylim=(0, 104))


def plot_time_by_k(runs: list[SelectionRun], writer: FigureWriter) -> None:
    """Plot each decoder's median time against the path length, and mark where most timed out."""
    titles = [run.title for run in runs]
    with writer.panels("time_by_k", titles, "path length k", "median seconds") as panels:
        styles: dict[str, Any] = {}
        for panel, run in zip(panels, runs, strict=True):
            sweep = pd.DataFrame(run.sweeps["time_by_k"]).query("refusals == 0")
            for decoder, rows in sweep.groupby("decoder", sort=False):
                label = decoder_name(decoder)
                panel.plot(
                    rows["k"], rows["median_seconds"], label=label, **line_style(styles, label)
                )
            timed_out = sweep[2 * sweep["timeouts"] > sweep["graphs"]]
            if len(timed_out):
                panel.plot(
                    timed_out["k"],
                    timed_out["median_seconds"],
                    "kx",
                    markersize=5,
                    label="time limit",
                )
            use_log_scale(panel, "y")
            panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))


def plot_cost_by_colors(runs: list[SelectionRun], writer: FigureWriter) -> None:
    """Plot color-coding's total time against its number of colors, measured and in theory."""
    sweeps = [pd.DataFrame(run.sweeps["time_by_colors"]) for run in runs]
    lengths = [int(sweep["k"].iloc[0]) for sweep in sweeps]
    titles = [f"{run.title}, k = {k}" for run, k in zip(runs, lengths, strict=True)]
    with writer.panels("cost_by_colors", titles, "colors r", "relative cost") as panels:
        for panel, sweep, k in zip(panels, sweeps, lengths, strict=True):
            colors = sweep["colors"]
            seconds = sweep["seconds"]
            # A run with r colors costs about 2^r, and 1 / p runs are expected until one succeeds.
            theory = pd.Series([2**r / success_probability(k, r) for r in colors])
            panel.plot(colors, seconds / seconds.min(), "o-", color=COLORS[3], label="measured")
            panel.plot(colors, theory / theory.min(), "s--", color=COLORS[1], label="theory")
            panel.axvline(best_color_count(k), color=COLORS[-1], linestyle=":", label="r chosen")
            panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
