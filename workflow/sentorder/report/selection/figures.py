"""The figures of titles and summaries."""

import pandas as pd
from matplotlib.ticker import MaxNLocator

from sentorder.decoding.selection.color_coding import best_colors, success_probability
from sentorder.report.names import decoder_name
from sentorder.report.published import SLIDES_CONVERGENCE
from sentorder.report.rendering.figure import COLOURS, Gallery, panels
from sentorder.report.selection.run import SelectionRun


def color_coding_convergence(runs: list[SelectionRun], gallery: Gallery) -> None:
    figure, axes = panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        curve = run.convergence
        panel.step(
            curve["runs"], curve["measured"], where="post", color=COLOURS[3], label="measured"
        )
        panel.plot(curve["runs"], curve["theory"], "--", color=COLOURS[1], label="theory")
        lines = []
        for percent in (90, 100):
            needed = run.runs_for(percent)
            slides = f" (slides: {SLIDES_CONVERGENCE[f'runs_for_{percent}']})" * (
                run.task == "titles"
            )
            lines.append(f"{percent}%: {f'{needed} runs' if needed else 'not reached'}{slides}")
            if needed:
                panel.plot(needed, percent, "o", color=COLOURS[3])
        panel.text(0.97, 0.06, "\n".join(lines), transform=panel.transAxes, ha="right")
        panel.set(xlabel="colouring runs", ylabel="graphs solved optimally (%)", ylim=(0, 104))
        panel.set_xscale("log")
        panel.set_xlim(1, max(len(curve), 10))
        panel.xaxis.set_major_formatter("{x:,.0f}")
    gallery.add(figure, "Color-coding convergence", "color_coding_convergence")


def time_by_k(runs: list[SelectionRun], gallery: Gallery) -> None:
    figure, axes = panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        sweep = pd.DataFrame(run.sweeps["time_by_k"]).query("refusals == 0")
        for number, (decoder, rows) in enumerate(sweep.groupby("decoder", sort=False)):
            colour = COLOURS[number % len(COLOURS)]
            panel.plot(
                rows["k"],
                rows["median_seconds"],
                "o-",
                ms=4,
                color=colour,
                label=decoder_name(decoder),
            )
        if len(stopped := sweep[2 * sweep["timeouts"] > sweep["graphs"]]):
            panel.plot(stopped["k"], stopped["median_seconds"], "kx", ms=9, label="time limit")
        panel.set(xlabel="k, forced", ylabel="median seconds", yscale="log")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    gallery.add(figure, "Decoding time against k", "time_by_k")


def cost_by_colors(runs: list[SelectionRun], gallery: Gallery) -> None:
    figure, axes = panels([run.title for run in runs])
    for panel, run in zip(axes, runs, strict=True):
        sweep = pd.DataFrame(run.sweeps["time_by_colors"])
        k, colors, seconds = int(sweep["k"].iloc[0]), sweep["colors"], sweep["seconds"]
        theory = pd.Series([2**r / success_probability(k, r) for r in colors])
        panel.plot(colors, seconds / seconds.min(), "o-", color=COLOURS[3], label="measured time")
        panel.plot(colors, theory / theory.min(), "s--", color=COLOURS[1], label="2^r / p")
        panel.axvline(best_colors(k), color=COLOURS[-1], linestyle=":", label="r chosen")
        panel.set(xlabel=f"colours r, at k = {k}", ylabel="total cost, relative to the least")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    gallery.add(figure, "Total cost against the number of colours", "cost_by_colors")
