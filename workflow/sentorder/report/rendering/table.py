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
    notes: list[str] = field(default_factory=list)
    formats: dict[str, str] = field(default_factory=dict)  # by column; the default is ".2f"
    layout: Layout | None = None  # displayed instead of the rows
    headers: dict[str, str] = field(default_factory=dict)  # displayed instead of column names
    # By column, a function that gives the display name of a text value.
    labelers: dict[str, Callable[[str], str]] = field(default_factory=dict)

    def write(self, folder: Path, origin: str = "") -> None:
        """Write the three files. `origin` is added to the notes, which the CSV file lacks."""
        folder.mkdir(parents=True, exist_ok=True)
        table = replace(self, notes=[*self.notes, origin]) if origin else self
        (folder / f"{self.name}.md").write_text(table.markdown(), encoding="utf-8")
        (folder / f"{self.name}.tex").write_text(table.latex(), encoding="utf-8")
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
        notes = "\n".join(f"- {markdown_text(note)}" for note in self.all_notes())
        return f"# {markdown_text(self.title)}\n\n{grid}\n\n{notes}".rstrip() + "\n"

    def latex_tabular(self) -> tuple[str, list[str], list[list[str]]]:
        """Return the column specification, the header, and the LaTeX rows of each float."""
        if layout := self.layout:
            return layout.latex_columns(), layout.header, layout.latex_bodies()
        columns = "".join("r" if is_numeric else "l" for is_numeric in self.numeric_columns())
        header, *rows = self.cells()
        lines = list(map(latex_row, rows))
        floats = math.ceil(len(lines) / MAX_ROWS_PER_FLOAT) or 1
        bounds = [len(lines) * i // floats for i in range(floats + 1)]
        return columns, header, [lines[start:end] for start, end in pairwise(bounds)]

    def latex(self) -> str:
        """Return the table as LaTeX floats, with the notes under the last one."""
        columns, header, bodies = self.latex_tabular()
        environment = "table" if self.layout and self.layout.is_narrow() else "table*"
        title = latex_text(self.title)
        notes = latex_text(" ".join(self.all_notes()))
        first_caption = rf"\caption{{{title}}}\label{{tab:{self.name}}}"
        later_caption = rf"\addtocounter{{table}}{{-1}}\caption{{{title} (continued)}}"
        lines = [r"% Needs \usepackage{adjustbox,booktabs}"]
        for number, body in enumerate(bodies, 1):
            lines += [
                rf"\begin{{{environment}}}",
                r"\centering",
                first_caption if number == 1 else later_caption,
                r"\smallskip\begin{adjustbox}{max width=\linewidth}",
                rf"\begin{{tabular}}{{{columns}}}",
                r"\toprule",
                latex_row(header),
                r"\midrule",
                *body,
                r"\bottomrule",
                r"\end{tabular}",
                r"\end{adjustbox}",
            ]
            if number == len(bodies):
                lines.append(rf"\par\smallskip{{\scriptsize\raggedright {notes}\par}}")
            lines.append(rf"\end{{{environment}}}")
        if any(r"\anychar" in line for line in lines):
            lines.insert(1, ANY_CHARACTER)
        return "\n".join(lines) + "\n"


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
