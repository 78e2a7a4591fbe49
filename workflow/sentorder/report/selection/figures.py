"""The figures of titles and summaries."""

import pandas as pd
from matplotlib.ticker import MaxNLocator

from sentorder.decoding.selection.color_coding import best_color_count, success_probability
from sentorder.report.names import decoder_name
from sentorder.report.published import TITLE_CONVERGENCE
from sentorder.report.rendering.figure import COLORS, FigureWriter, make_panels
from sentorder.report.selection.run import SelectionRun


def plot_color_coding_convergence(runs: list[SelectionRun], writer: FigureWriter) -> None:
    """Plot the percentage of graphs that color-coding has solved against its number of runs."""
    figure, axes = make_panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        curve = run.convergence
        x = curve["runs"]
        panel.step(x, curve["measured"], where="post", color=COLORS[3], label="measured")
        panel.plot(x, curve["theory"], "--", color=COLORS[1], label="theory")
        lines = []
        for percent in (90, 100):
            line = f"{percent}%: not reached"
            if needed := run.runs_for(percent):
                line = f"{percent}%: {needed} runs"
                panel.plot(needed, percent, "o", color=COLORS[3])
            if run.task == "titles":
                line += f" (published: {TITLE_CONVERGENCE[f'runs_for_{percent}']})"
            lines.append(line)
        panel.text(0.97, 0.06, "\n".join(lines), transform=panel.transAxes, ha="right")
        panel.set(xlabel="random colorings", ylabel="graphs solved optimally (%)", ylim=(0, 104))
        panel.set_xscale("log")
        panel.set_xlim(1, max(len(curve), 10))
        panel.xaxis.set_major_formatter("{x:,.0f}")
    writer.write(figure, "Color-coding convergence", "color_coding_convergence")


def plot_time_by_k(runs: list[SelectionRun], writer: FigureWriter) -> None:
    """Plot each decoder's median time against the path length, and mark where most timed out."""
    figure, axes = make_panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        sweep = pd.DataFrame(run.sweeps["time_by_k"]).query("refusals == 0")
        for number, (decoder, rows) in enumerate(sweep.groupby("decoder", sort=False)):
            color = COLORS[number % len(COLORS)]
            label = decoder_name(decoder)
            panel.plot(rows["k"], rows["median_seconds"], "o-", ms=4, color=color, label=label)
        timed_out = sweep[2 * sweep["timeouts"] > sweep["graphs"]]
        if len(timed_out):
            panel.plot(timed_out["k"], timed_out["median_seconds"], "kx", ms=9, label="time limit")
        panel.set(xlabel="path length k", ylabel="median seconds", yscale="log")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    writer.write(figure, "Decoding time against k", "time_by_k")


def plot_cost_by_colors(runs: list[SelectionRun], writer: FigureWriter) -> None:
    """Plot color-coding's total time against its number of colors, measured and in theory."""
    figure, axes = make_panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        sweep = pd.DataFrame(run.sweeps["time_by_colors"])
        k = int(sweep["k"].iloc[0])
        colors = sweep["colors"]
        seconds = sweep["seconds"]
        # A run with r colors costs about 2^r, and 1 / p runs are expected until one succeeds.
        theory = pd.Series([2**r / success_probability(k, r) for r in colors])
        panel.plot(colors, seconds / seconds.min(), "o-", color=COLORS[3], label="measured time")
        panel.plot(colors, theory / theory.min(), "s--", color=COLORS[1], label="2^r / p")
        panel.axvline(best_color_count(k), color=COLORS[-1], linestyle=":", label="r chosen")
        panel.set(xlabel=f"colors r, at k = {k}", ylabel="total cost, relative to the lowest")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    writer.write(figure, "Total cost against the number of colors", "cost_by_colors")
