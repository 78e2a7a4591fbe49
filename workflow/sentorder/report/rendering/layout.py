"""A table laid out as in a paper: rows grouped under headings, with bold figures and marks."""

from dataclasses import dataclass
from typing import NamedTuple

from sentorder.report.rendering.escaping import latex_text, markdown_text

# Widths in characters, for a page with two columns.
COLUMN_WIDTH = 44
PAGE_WIDTH = 96
MAX_UNWRAPPED_WIDTH = 36
MAX_LINES_PER_FLOAT = 42  # a LaTeX float cannot break across pages


class Cell(NamedTuple):
    """The text of a cell, with an optional superscript mark such as a dagger."""

    text: str
    bold: bool = False
    mark: str = ""


Group = tuple[str, list[list[Cell]]]  # a heading, which may be empty, and its rows


@dataclass(frozen=True)
class Layout:
    """The header, groups of rows and notes that a table displays."""

    header: list[str]
    groups: list[Group]
    notes: list[str]
    labels: int = 1  # the number of text columns, which come before the numeric ones

    def numeric_columns(self) -> list[bool]:
        """Return whether each column holds numbers, and so is aligned to the right."""
        return [column >= self.labels for column in range(len(self.header))]

    def markdown_rows(self) -> list[list[str]]:
        """Return the header and all rows as Markdown. A group's heading gets a row of its own."""
        rows = [list(map(markdown_text, self.header))]
        padding = [""] * (len(self.header) - 1)
        for heading, body in self.groups:
            if heading:
                rows.append([f"*{markdown_text(heading)}*", *padding])
            rows += [[markdown_cell(cell) for cell in row] for row in body]
        return rows

    def column_widths(self) -> list[int]:
        """Return the width of each column in characters, with its padding."""
        rows = [list(map(Cell, self.header))]
        for _, body in self.groups:
            rows += body
        return [max(len(cell.text) for cell in column) + 2 for column in zip(*rows, strict=True)]

    def is_narrow(self) -> bool:
        """Return whether the table fits into one column of a two-column page."""
        widest_heading = max((len(heading) for heading, _ in self.groups), default=0)
        return max(sum(self.column_widths()), widest_heading) <= COLUMN_WIDTH

    def latex_columns(self) -> str:
        """Return the column specification of `tabular`. If it is too wide, long text wraps."""
        widths = self.column_widths()
        wide = [width for width in widths if width > MAX_UNWRAPPED_WIDTH]
        # The wide columns divide the width that the others leave, but at least 30% of the page.
        free_share = max(1 - (sum(widths) - sum(wide)) / PAGE_WIDTH, 0.3)
        specification = ""
        for width, is_numeric in zip(widths, self.numeric_columns(), strict=True):
            if width in wide and sum(widths) > PAGE_WIDTH:
                specification += rf"p{{{free_share * width / sum(wide):.2f}\textwidth}}"
            else:
                specification += "r" if is_numeric else "l"
        return specification

    def latex_bodies(self) -> list[list[str]]:
        """Return the rows of each LaTeX float. A long table is divided between its groups."""
        bodies: list[list[str]] = [[]]
        used_height = 0
        for heading, body in self.groups:
            row_widths = [sum(len(cell.text) for cell in row) for row in body]
            height = 2 + sum(1 + width // PAGE_WIDTH for width in row_widths)
            lines = [" & ".join(map(latex_cell, row)) + r" \\" for row in body]
            if heading:
                title = rf"\textit{{{latex_text(heading)}}}"
                lines.insert(0, rf"\multicolumn{{{len(self.header)}}}{{l}}{{{title}}} \\")
            used_height += height
            if bodies[-1] and used_height > MAX_LINES_PER_FLOAT:
                bodies.append([])
                used_height = height
            if bodies[-1]:
                bodies[-1].append(r"\midrule")
            bodies[-1] += lines
        return bodies


def markdown_cell(cell: Cell) -> str:
    """Render a cell as Markdown."""
    text = markdown_text(cell.text)
    if cell.bold:
        text = f"**{text}**"
    return text + cell.mark


def latex_cell(cell: Cell) -> str:
    """Render a cell as LaTeX. Its mark takes no width, so that the figures stay aligned."""
    text = latex_text(cell.text)
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    if cell.mark:
        text += rf"\rlap{{\textsuperscript{{{cell.mark}}}}}"
    return text
