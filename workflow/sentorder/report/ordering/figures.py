"""The figures of sentence ordering: the effect of the numbering, and accuracy by length."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.outcomes import System
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.report.names import decoder_name
from sentorder.report.ordering.paper_layout import user_decoder_systems
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.figure import COLORS, FigureWriter, line_style, plot_with_band

MIN_DOCUMENTS_PER_POINT = 15
NUMBERING_STYLES = dict(
    zip(INDEXINGS, [("^", COLORS[4]), ("o", COLORS[3]), ("v", COLORS[0])], strict=True)
)
ACCURACY_LABEL = "sentences in place (%)"


def plot_indexing_leak(runs: list[OrderingRun], writer: FigureWriter) -> None:
    """Plot the first scorer's tau for each decoder and numbering, on cyclic documents if any."""
    subsets = ["cyclic" if run.subset_mask("cyclic").any() else "all" for run in runs]
    titles = []
    for run, subset in zip(runs, subsets, strict=True):
        documents = "with a cycle" if subset == "cyclic" else "documents"
        scorer = f": {run.scorer_label(run.first_scorer)}" if len(run.scores) > 1 else ""
        titles.append(f"{run.title}{scorer}\n{run.subset_mask(subset).sum():,} {documents}")
    with writer.panels("indexing_leak", titles, "Kendall's tau") as panels:
        for panel, run, subset in zip(panels, runs, subsets, strict=True):
            summary = run.summary
            rows = summary[(summary["scorer"] == run.first_scorer) & (summary["subset"] == subset)]
            for i, (numbering, (marker, color)) in enumerate(NUMBERING_STYLES.items()):
                dots = rows[rows["indexing"] == numbering]
                y = np.arange(len(dots)) + 0.25 * (i - 1)
                panel.hlines(y, dots["tau_low"], dots["tau_high"], color=color)
                panel.plot(dots["tau"], y, marker, color=color, label=f"{numbering} numbering")
            panel.set_yticks(range(len(dots)), map(decoder_name, dots["decoder"]))
            panel.invert_yaxis()


def plot_accuracy_by_length(runs: list[OrderingRun], writer: FigureWriter) -> None:
    """Plot the percentage of sentences in the correct position against document length.

    A dataset is left out if its documents fall into one bin of lengths. If all do, the figure shows
    each system's overall percentage instead.
    """
    varied = [run for run in runs if len(length_bins(document_lengths(run))) > 1]
    if not varied:
        titles = [run.title for run in runs]
        with writer.panels("accuracy_by_length", titles, ACCURACY_LABEL) as panels:
            draw_overall_accuracy(panels, runs)
        return
    titles = [run.title for run in varied]
    with writer.panels("accuracy_by_length", titles, "sentences", ACCURACY_LABEL) as panels:
        styles: dict[str, Any] = {}
        for panel, run in zip(panels, varied, strict=True):
            draw_accuracy_by_length(panel, run, styles)


def draw_accuracy_by_length(panel: Axes, run: OrderingRun, styles: dict[str, Any]) -> None:
    """Draw a line with its interval for each of `plotted_systems`, and one for chance."""
    lengths = document_lengths(run)
    bins = length_bins(lengths)
    mean_lengths = np.array([lengths[mask].mean() for mask in bins])
    for system in plotted_systems(run):
        rows = [run.outcomes.metrics_row(system, mask) for mask in bins]
        accuracy, *bounds = ([row[key] for row in rows] for key in ("acc", "acc_low", "acc_high"))
        label = run.system_name(system)
        plot_with_band(panel, mean_lengths, accuracy, bounds, label, **line_style(styles, label))
    panel.plot(mean_lengths, 100 / mean_lengths, ":", color=COLORS[-1], label="chance")
    panel.set_ylim(bottom=0)
    panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))


def draw_overall_accuracy(panels: list[Axes], runs: list[OrderingRun]) -> None:
    """Draw each system's accuracy on all documents, as a dot with its interval."""
    styles: dict[str, Any] = {}
    for panel, run in zip(panels, runs, strict=True):
        for y, system in enumerate(plotted_systems(run)):
            metrics = run.system_metrics(system)
            style = line_style(styles, run.system_name(system))
            panel.hlines(-y, metrics["acc_low"], metrics["acc_high"], color=style["color"])
            panel.plot(metrics["acc"], -y, label=run.system_name(system), **style)
        panel.set(xlim=(0, 100), yticks=[], ymargin=0.5)


def plotted_systems(run: OrderingRun) -> list[System]:
    """Return each scorer under the same decoder and, if there is only one, its main decoders."""
    scorer = run.first_scorer
    systems = list(map(run.compared_system, run.scorers))
    if len(run.scores) == 1:
        systems += [System(scorer, "toposort"), run.default_system(scorer)]
    systems += [System(run.headline_scorer, RERANKED), *user_decoder_systems(run, scorer)]
    return list(filter(run.has, dict.fromkeys(systems)))


def document_lengths(run: OrderingRun) -> np.ndarray:
    """Return the number of sentences in each document."""
    return run.outcomes.documents[run.first_scorer]["sentences"].to_numpy()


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
