"""A table as a paper prints it: rows under headings, the best in bold, and marks beside figures."""

from dataclasses import dataclass
from typing import NamedTuple

from sentorder.report.rendering.escaping import latex_text, markdown_text

# Widths in characters, of one column of a two-column page and of both.
COLUMN, PAGE = 44, 96
LONGEST_UNWRAPPED, LATEX_LINES = 36, 42


class Cell(NamedTuple):
    text: str
    bold: bool = False
    mark: str = ""


Group = tuple[str, list[list[Cell]]]  # a heading, which may be empty, and its rows


@dataclass(frozen=True)
class Layout:
    header: list[str]
    groups: list[Group]
    notes: list[str]
    labels: int = 1  # the columns of text, which come before those of figures

    def numeric(self) -> list[bool]:
        return [column >= self.labels for column in range(len(self.header))]

    def markdown(self) -> list[list[str]]:
        rows = [list(map(markdown_text, self.header))]
        for heading, body in self.groups:
            if heading:
                rows.append([f"*{markdown_text(heading)}*", *[""] * (len(self.header) - 1)])
            rows += [[in_markdown(cell) for cell in row] for row in body]
        return rows

    def widths(self) -> list[int]:
        rows = [list(map(Cell, self.header)), *(row for _, body in self.groups for row in body)]
        return [max(len(cell.text) for cell in column) + 2 for column in zip(*rows, strict=True)]

    def is_narrow(self) -> bool:
        headings = max((len(heading) for heading, _ in self.groups), default=0)
        return max(sum(self.widths()), headings) <= COLUMN

    def latex_columns(self) -> str:
        """Long text wraps, in the room that the other columns leave."""
        widths = self.widths()
        wide = [width for width in widths if width > LONGEST_UNWRAPPED]
        room = max(1 - (sum(widths) - sum(wide)) / PAGE, 0.3)
        return "".join(
            rf"p{{{room * width / sum(wide):.2f}\textwidth}}"
            if width in wide and sum(widths) > PAGE
            else "lr"[numeric]
            for width, numeric in zip(widths, self.numeric(), strict=True)
        )

    def latex_bodies(self) -> list[list[str]]:
        """Return the lines of each float. A float ends between groups."""
        bodies: list[list[str]] = [[]]
        used = 0
        for heading, body in self.groups:
            height = 2 + sum(1 + sum(len(cell.text) for cell in row) // PAGE for row in body)
            lines = [" & ".join(map(in_latex, row)) + r" \\" for row in body]
            if heading:
                title = rf"\textit{{{latex_text(heading)}}}"
                lines.insert(0, rf"\multicolumn{{{len(self.header)}}}{{l}}{{{title}}} \\")
            used += height
            if bodies[-1] and used > LATEX_LINES:
                bodies.append([])
                used = height
            bodies[-1] += [r"\midrule"] * bool(bodies[-1]) + lines
        return bodies


def in_markdown(cell: Cell) -> str:
    return (
        f"**{markdown_text(cell.text)}**" if cell.bold else markdown_text(cell.text)
    ) + cell.mark


def in_latex(cell: Cell) -> str:
    text = rf"\textbf{{{latex_text(cell.text)}}}" if cell.bold else latex_text(cell.text)
    # The mark takes no room, so that the figures stay in line.
    return text + rf"\rlap{{\textsuperscript{{{cell.mark}}}}}" * bool(cell.mark)
