"""A table, written as Markdown, CSV and LaTeX. Text stays text in each."""

import csv
import math
from dataclasses import dataclass, field, replace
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
LATEX_ROWS = 30  # a float cannot break across pages


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    formats: dict[str, str] = field(default_factory=dict)  # by column; the default is ".2f"
    layout: Layout | None = None  # shown in place of the rows, which CSV keeps

    def write(self, folder: Path, origin: str = "") -> None:
        """`origin` ends the caption. CSV has none, and so is the same whoever makes it."""
        folder.mkdir(parents=True, exist_ok=True)
        signed = replace(self, notes=[*self.notes, origin]) if origin else self
        (folder / f"{self.name}.md").write_text(signed.markdown(), encoding="utf-8")
        (folder / f"{self.name}.tex").write_text(signed.latex(), encoding="utf-8")
        with (folder / f"{self.name}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [self.rows.columns, *self.rows.itertuples(index=False)]
            csv.writer(file, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)

    def cells(self) -> list[list[str]]:
        """Return the header and the rows as they are shown."""
        formats = [self.formats.get(column, ".2f") for column in self.rows]
        rows = self.rows.itertuples(index=False)
        return [list(self.rows.columns), *(list(map(shown, row, formats)) for row in rows)]

    def numeric(self) -> list[bool]:
        return [any(isinstance(v, Real) for v in self.rows[column]) for column in self.rows]

    def shown_notes(self) -> list[str]:
        return [*self.layout.notes, *self.notes] if self.layout else self.notes

    def markdown(self) -> str:
        grid = markdown_grid(self.layout or self)
        notes = "\n".join(f"- {markdown_text(note)}" for note in self.shown_notes())
        return f"# {markdown_text(self.title)}\n\n{grid}\n\n{notes}".rstrip() + "\n"

    def latex(self) -> str:
        header, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in self.cells())
        columns = "".join("r" if numeric else "l" for numeric in self.numeric())
        count = math.ceil(len(rows) / LATEX_ROWS) or 1
        bodies = [rows[len(rows) * i // count : len(rows) * (i + 1) // count] for i in range(count)]
        kind = "table*"
        if layout := self.layout:
            header = " & ".join(map(latex_text, layout.header)) + r" \\"
            columns, bodies = layout.latex_columns(), layout.latex_bodies()
            kind = "table" if layout.is_narrow() else kind
        title, notes = latex_text(self.title), latex_text(" ".join(self.shown_notes()))
        first = rf"\caption{{{title}}}\label{{tab:{self.name}}}"
        further = rf"\addtocounter{{table}}{{-1}}\caption{{{title} (continued)}}"
        lines = [r"% Needs \usepackage{adjustbox,booktabs}"]
        for number, body in enumerate(bodies, 1):
            lines += [
                rf"\begin{{{kind}}}",
                r"\centering",
                first if number == 1 else further,
                r"\smallskip\begin{adjustbox}{max width=\linewidth}",
                rf"\begin{{tabular}}{{{columns}}}",
                *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
                r"\end{tabular}",
                r"\end{adjustbox}",
                *[rf"\par\smallskip{{\scriptsize\raggedright {notes}\par}}"]
                * (number == len(bodies)),
                rf"\end{{{kind}}}",
            ]
        lines[1:1] = [ANY_CHARACTER] * any(r"\anychar" in line for line in lines)
        return "\n".join(lines) + "\n"


def markdown_grid(table: Table | Layout) -> str:
    if isinstance(table, Layout):
        header, *rows = table.markdown()
    else:
        header, *rows = (list(map(markdown_text, row)) for row in table.cells())
    rule = ["---:" if numeric else "---" for numeric in table.numeric()]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def frame(rows: Any) -> pd.DataFrame:
    # As objects, whole numbers stay whole beside absent values.
    return pd.DataFrame(list(rows), dtype=object)


def is_absent(value: Any) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))


def shown(value: Any, number_format: str) -> str:
    if is_absent(value):
        return ABSENT
    if isinstance(value, Real) and not isinstance(value, Integral):
        return format(value, number_format)
    return one_line(str(value))


def csv_cell(value: Any) -> str:
    if is_absent(value):
        return ""
    return csv_text(value) if isinstance(value, str) else shown(value, ".7g")
