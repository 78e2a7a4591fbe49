"""The layout, colors and file formats that all figures share.

A figure has no title, since its caption gives that. Its provenance is in the file's metadata.
"""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sentorder.report.rendering import Origin

# Okabe and Ito's palette, which readers with any common color blindness can tell apart.
COLORS = ("#D55E00", "#E69F00", "#56B4E9", "#0072B2", "#009E73", "#CC79A7", "#000000", "#999999")
# Lines take the colors in this order, so that the first few are as distinct as possible.
LINE_COLORS = [COLORS[i] for i in (3, 0, 4, 5, 1, 2, 6)]
LINE_STYLES = [{"marker": m, "color": color} for m, color in product("os^", LINE_COLORS)]
STYLE: Any = {
    "pdf.fonttype": 42,  # TrueType, because publishers reject Matplotlib's default, Type 3
    "text.parse_math": False,  # labels are users' text
    "font.size": 6.5,
    "axes.titlesize": 7,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    "lines.linewidth": 1,
    "lines.markersize": 2.5,
    "legend.frameon": False,
    "legend.columnspacing": 1,
}
# Sizes in inches, as (width, height of a row of panels). The PDF fills one column of an ACL paper.
PDF_SIZE = (3.03, 1.35)
PNG_SIZE = (6.0, 1.7)
LABELS_HEIGHT = 0.3  # in inches, for the axis label under the panels
PNG_DPI = 170
TITLE_CHARACTERS = 22  # on one line above a panel


@dataclass(frozen=True)
class FigureWriter:
    """A folder of figures that share one provenance."""

    folder: Path
    origin: Origin

    @contextmanager
    def panels(
        self, name: str, titles: list[str], xlabel: str, ylabel: str = ""
    ) -> Iterator[list[Axes]]:
        """Yield a panel to draw on for each title, and then save the figure as PNG and PDF.

        The panels share the axis labels, and one legend.
        """
        with rc_context(STYLE):
            figure = Figure(layout="constrained")
            yield add_panels(figure, titles)
            label_axes(figure, xlabel, ylabel)
            self.folder.mkdir(parents=True, exist_ok=True)
            provenance = f"{self.origin.experiment}: {self.origin.provenance}"
            fit_to_size(figure, *PNG_SIZE)
            png_metadata = {"Description": provenance}
            figure.savefig(self.folder / f"{name}.png", dpi=PNG_DPI, metadata=png_metadata)
            fit_to_size(figure, *PDF_SIZE)
            pdf_metadata = {"Subject": provenance, "CreationDate": None}
            figure.savefig(self.folder / f"{name}.pdf", metadata=pdf_metadata)


def add_panels(figure: Figure, titles: list[str]) -> list[Axes]:
    """Add a panel for each title, in two columns. An odd last panel fills its row."""
    grid = figure.add_gridspec(math.ceil(len(titles) / 2), min(2, len(titles)))
    for index, title in enumerate(titles):
        row, column = divmod(index, 2)
        is_alone = column == 0 and index == len(titles) - 1
        panel = figure.add_subplot(grid[row, :] if is_alone else grid[row, column])
        lines = (textwrap.fill(line, TITLE_CHARACTERS) for line in title.splitlines())
        panel.set_title("\n".join(lines))
    return figure.axes


def label_axes(figure: Figure, xlabel: str, ylabel: str) -> None:
    """Put `xlabel` under the last row of panels, and any `ylabel` beside the first column."""
    for panel in figure.axes:
        cell: Any = panel.get_subplotspec()
        if cell.is_last_row():
            panel.set_xlabel(xlabel)
        if cell.is_first_col() and ylabel:
            panel.set_ylabel(ylabel)


def fit_to_size(figure: Figure, width: float, row_height: float) -> None:
    """Resize a figure, and put one legend under its panels, in as many columns as fit."""
    entries = {
        label: handle
        for panel in figure.axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    labels = [textwrap.fill(label, 50) for label in entries]
    figure.set_figwidth(width)
    for columns in range(5, 0, -1):
        figure.legends.clear()
        legend = figure.legend(entries.values(), labels, ncols=columns, loc="outside lower center")
        if legend.get_window_extent().width <= figure.bbox.width:
            break
    legend_height = legend.get_window_extent().height / figure.dpi
    rows = math.ceil(len(figure.axes) / 2)
    figure.set_figheight(rows * row_height + LABELS_HEIGHT + legend_height)


def plot_with_band(panel: Axes, x: Any, y: Any, bounds: Any, label: str, **style: Any) -> None:
    """Plot a line over a shaded band. `bounds` has the band's lower values, then its upper ones."""
    panel.fill_between(x, *bounds, color=style["color"], alpha=0.15, linewidth=0)
    panel.plot(x, y, label=label, **style)


def line_style(styles: dict[str, Any], label: str) -> dict[str, Any]:
    """Return a line's marker and color, and keep them in `styles` for the figure's other panels."""
    return styles.setdefault(label, LINE_STYLES[len(styles) % len(LINE_STYLES)])


def use_log_scale(panel: Axes, axis: str) -> None:
    """Give the "x" or "y" axis a logarithmic scale, with plain numbers as its labels."""
    panel.set(**{f"{axis}scale": "log"})
    getattr(panel, f"{axis}axis").set_major_formatter("{x:,g}")
    getattr(panel, f"{axis}axis").set_minor_formatter("")
