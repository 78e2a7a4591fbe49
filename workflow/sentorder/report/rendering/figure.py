"""The layout, colors and file formats that all figures share."""

import math
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common color blindness can tell apart.
COLORS = ("#D55E00", "#E69F00", "#56B4E9", "#0072B2", "#009E73", "#CC79A7", "#000000", "#999999")
MAX_INCHES = 14  # on a page, the text of a wider figure is too small to read


@dataclass(frozen=True)
class FigureWriter:
    """A folder of figures that share one line of provenance."""

    folder: Path
    origin: str  # the line under each figure

    def write(self, figure: Figure, title: str, name: str) -> None:
        """Save a figure as `name`, with the line of provenance at its foot."""
        # At font size 7, an inch holds about 18 characters, and a line is 0.13 inches high.
        lines = textwrap.wrap(self.origin, int(18 * figure.get_figwidth()))
        figure.text(0.01, 0.006, "\n".join(lines), size=7, color="#606060", parse_math=False)
        footer = 0.13 * len(lines) / figure.get_figheight()
        save_figure(figure, title, self.folder / name, footer)


def make_panels(titles: list[str], columns: int = 2) -> tuple[Figure, list[Axes]]:
    """Create a figure with one panel for each title, in a grid of up to `columns` columns."""
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    width = min(1.5 + 4.6 * columns, MAX_INCHES)
    figure = Figure(figsize=(width, 0.9 + 3.1 * rows), layout="constrained")
    axes = [figure.add_subplot(rows, columns, i + 1) for i in range(len(titles))]
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(title, fontsize=11, parse_math=False)
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
        panel.set_axisbelow(True)
    return figure, axes


def save_figure(figure: Figure, title: str, path: Path, footer: float = 0) -> None:
    """Write a figure as PNG and PDF, with one legend for all its panels.

    `footer` is the fraction of the height to keep free below the legend.
    """
    place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, footer)}
    entries = {
        label: handle
        for panel in figure.axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.suptitle(title, fontsize=12)
    # Give the legend as many columns as fit.
    for columns in range(3 if figure.get_figwidth() < 8 else 5, 0, -1):
        legend = figure.legend(entries.values(), entries, ncols=columns, frameon=False, **place)
        for text in legend.get_texts():
            text.set_parse_math(False)
        if columns == 1 or legend.get_window_extent().width <= figure.bbox.width:
            break
        legend.remove()
    legend_top = legend.get_window_extent().y1 / figure.bbox.height
    figure.set_layout_engine("constrained", rect=(0, legend_top, 1, 1 - legend_top))
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path.with_suffix(".png"), dpi=110)
    figure.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None})
