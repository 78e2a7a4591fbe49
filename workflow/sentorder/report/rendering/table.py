"""A table that is written as Markdown and LaTeX for readers, and as CSV for programs."""

import csv
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from sentorder.report.rendering import Origin
from sentorder.report.rendering.escaping import (
    ANY_CHARACTER,
    csv_text,
    latex_text,
    markdown_text,
    one_line,
)
from sentorder.report.rendering.layout import Layout

ABSENT = "-"
MAX_ROWS_PER_FLOAT = 30  # a LaTeX float cannot break across pages


@dataclass(frozen=True)
class Table:
    """Rows of data, and how to display them. The CSV file always holds `rows` as they are."""

    name: str  # of its files, without the suffix
    title: str
    rows: pd.DataFrame
    notes: list[str] = field(default_factory=list)  # how to read it; LaTeX has them in the caption
    formats: dict[str, str] = field(default_factory=dict)  # by column; the default is ".2f"
    layout: Layout | None = None  # displayed instead of the rows
    headers: dict[str, str] = field(default_factory=dict)  # displayed instead of column names
    # By column, a function that gives the display name of a text value.
    labelers: dict[str, Callable[[str], str]] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)  # its data and models; comments in LaTeX

    def with_sources(self, sources: list[str]) -> "Table":
        """Return a copy with further notes on where the figures came from."""
        return replace(self, sources=[*self.sources, *sources])

    def write(self, folder: Path, origin: Origin) -> None:
        """Write the table as Markdown, as a LaTeX float, as a bare `tabular`, and as CSV."""
        folder.mkdir(parents=True, exist_ok=True)
        table = self.with_sources([origin.provenance])
        for suffix, text in (
            (".md", table.markdown()),
            (".tex", table.latex_floats(f"tab:{origin.experiment}:{self.name}")),
            ("_tabular.tex", table.latex_tabular()),
        ):
            (folder / f"{self.name}{suffix}").write_text(text, encoding="utf-8")
        with (folder / f"{self.name}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [self.rows.columns, *self.rows.itertuples(index=False)]
            csv.writer(file, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)

    def cells(self) -> list[list[str]]:
        """Return the header and the rows as they are displayed, before any escaping."""
        columns = list(self.rows.columns)
        header = [self.headers.get(column, column) for column in columns]
        rows = self.rows.itertuples(index=False)
        return [header, *(list(map(self.display_value, columns, row)) for row in rows)]

    def display_value(self, column: str, value: Any) -> str:
        """Format one value for display. A missing or infinite one is shown as a dash."""
        if is_missing(value) or value in (math.inf, -math.inf):
            return ABSENT
        if isinstance(value, str) and column in self.labelers:
            value = self.labelers[column](value)
        return format_value(value, self.formats.get(column, ".2f"))

    def numeric_columns(self) -> list[bool]:
        """Return whether each column holds numbers, and so is aligned to the right."""
        return [any(isinstance(value, Real) for value in self.rows[name]) for name in self.rows]

    def all_notes(self) -> list[str]:
        """Return the notes of the layout, if there is one, and then the table's own."""
        return [*self.layout.notes, *self.notes] if self.layout else self.notes

    def markdown(self) -> str:
        """Return a Markdown page with the title, the table and its notes."""
        grid = markdown_grid(self.layout or self)
        notes = "\n".join(f"- {markdown_text(note)}" for note in (*self.all_notes(), *self.sources))
        return f"# {markdown_text(self.title)}\n\n{grid}\n\n{notes}".rstrip() + "\n"

    def latex_parts(self) -> tuple[str, list[str], list[list[str]]]:
        """Return the column specification, the header, and the LaTeX rows of each float."""
        if layout := self.layout:
            return layout.latex_columns(), layout.header, layout.latex_bodies()
        columns = "".join("r" if is_numeric else "l" for is_numeric in self.numeric_columns())
        header, *rows = self.cells()
        lines = list(map(latex_row, rows))
        floats = math.ceil(len(lines) / MAX_ROWS_PER_FLOAT) or 1
        bounds = [len(lines) * i // floats for i in range(floats + 1)]
        return columns, header, [lines[start:end] for start, end in pairwise(bounds)]

    def latex_tabular(self) -> str:
        """Return the table as one `tabular` environment, with no float and no caption."""
        columns, header, bodies = self.latex_parts()
        rows = list(bodies[0])
        for body in bodies[1:]:
            rows += [r"\midrule", *body] if self.layout else body
        return self.latex_file("booktabs", tabular_lines(columns, header, rows))

    def latex_floats(self, label: str) -> str:
        """Return the table as LaTeX floats. The first has the label, and the notes in a caption."""
        columns, header, bodies = self.latex_parts()
        environment = "table" if self.layout and self.layout.is_narrow() else "table*"
        title = latex_text(self.title)
        caption = latex_text(" ".join([f"{self.title}.", *self.all_notes()]))
        first_caption = rf"\caption{{{caption}}}\label{{{label}}}"
        later_caption = rf"\addtocounter{{table}}{{-1}}\caption{{{title} (continued).}}"
        lines = []
        for number, body in enumerate(bodies, 1):
            lines += [
                rf"\begin{{{environment}}}",
                r"\centering\small",
                r"\begin{adjustbox}{max width=\linewidth}",
                *tabular_lines(columns, header, body),
                r"\end{adjustbox}",
                first_caption if number == 1 else later_caption,
                rf"\end{{{environment}}}",
            ]
        return self.latex_file("adjustbox,booktabs", lines)

    def latex_file(self, packages: str, lines: list[str]) -> str:
        """Join lines of LaTeX, under comments that give the packages to load and the sources."""
        preamble = [rf"% Needs \usepackage{{{packages}}}"]
        preamble += [f"% {latex_text(source)}" for source in self.sources]
        if any(r"\anychar" in line for line in lines):
            preamble.append(f"{ANY_CHARACTER}%")
        return "\n".join([*preamble, *lines]) + "\n"


def tabular_lines(columns: str, header: list[str], rows: list[str]) -> list[str]:
    """Return a `tabular` environment with a column specification, a header and LaTeX rows."""
    return [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        latex_row(header),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]


def latex_row(texts: list[str]) -> str:
    """Escape some cells, and join them into a row of `tabular`."""
    return " & ".join(map(latex_text, texts)) + r" \\"


def markdown_grid(table: Table | Layout) -> str:
    """Return a Markdown table, without its title and notes."""
    if isinstance(table, Layout):
        header, *rows = table.markdown_rows()
    else:
        header, *rows = (list(map(markdown_text, row)) for row in table.cells())
    alignments = ["---:" if is_numeric else "---" for is_numeric in table.numeric_columns()]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, alignments, *rows))


def make_frame(rows: Any) -> pd.DataFrame:
    """Build a data frame of objects, so that integers stay integers beside missing values."""
    return pd.DataFrame(list(rows), dtype=object)


def is_missing(value: Any) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))


def format_value(value: Any, number_format: str) -> str:
    """Format a float with `number_format`, and any other value as one line of text."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return format(value, number_format)
    return one_line(str(value))


def csv_cell(value: Any) -> str:
    """Format a value for CSV, with seven significant digits for a float."""
    if is_missing(value):
        return ""
    return csv_text(value) if isinstance(value, str) else format_value(value, ".7g")
