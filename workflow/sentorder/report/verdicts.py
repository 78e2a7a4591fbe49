"""A paper's claims, each beside what was measured here."""

from itertools import groupby
from typing import Any, NamedTuple

from sentorder.evaluation.significance import SIGNIFICANCE
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import ABSENT, Table, frame

REPRODUCED, NOT_REPRODUCED, NOT_TESTED = "reproduced", "not reproduced", "not tested"
FEWEST_DOCUMENTS = 20
NOTE = (
    "Brackets hold a 95% interval. A gain is reproduced, or reversed, if a paired randomisation "
    "test gives p < 0.05, with no correction for the number of claims. A level is reproduced if "
    "our interval reaches it."
)


class Verdict(NamedTuple):
    claim: str
    dataset: str
    model: str = ""
    theirs: float | None = None
    ours: float | None = None
    low: float | None = None
    high: float | None = None
    verdict: str = NOT_TESTED
    remark: str = ""
    style: str = ""  # of the figures

    def gaining(self, gain: float, p: float) -> "Verdict":
        """A bootstrap interval is too narrow where few documents differ, so the test decides."""
        if p >= SIGNIFICANCE:
            return self._replace(verdict=NOT_REPRODUCED, remark="within noise")
        return self.holding(gain > 0)._replace(remark="reversed" * int(gain < 0))

    def holding(self, holds: bool) -> "Verdict":
        return self._replace(verdict=REPRODUCED if holds else NOT_REPRODUCED)

    def reaching(self, level: float, documents: int) -> "Verdict":
        """A wide interval reaches any level."""
        if documents < FEWEST_DOCUMENTS or self.high is None:
            return self._replace(remark=f"n = {documents}")
        return self.holding(self.high >= level)

    def cells(self) -> list[Cell]:
        theirs, ours, low, high = (
            ABSENT if figure is None else format(figure, self.style)
            for figure in (self.theirs, self.ours, self.low, self.high)
        )
        verdict = self.verdict + f" ({self.remark})" * bool(self.remark)
        ours += f" [{low}, {high}]" * (self.low is not None)
        shown = Cell(verdict, bold=self.verdict == REPRODUCED)
        return [Cell(self.dataset), Cell(self.model or ABSENT), shown, Cell(theirs), Cell(ours)]


def verdict_table(name: str, title: str, verdicts: list[Verdict], notes: list[str]) -> Table:
    by_claim = groupby(verdicts, lambda verdict: verdict.claim)
    groups = [(claim, [verdict.cells() for verdict in group]) for claim, group in by_claim]
    layout = Layout(["Data", "Model", "Verdict", "Theirs", "Ours"], groups, [NOTE], labels=3)
    rows = frame(verdict._asdict() for verdict in verdicts).drop(columns="style")
    return Table(name, title, rows, notes, layout=layout)


def gap_in_words(test: dict[str, Any]) -> str:
    gap = f"{abs(test['difference']):.3f}"
    if test["p"] >= SIGNIFICANCE:
        return f"a gap of {gap}, which could be chance (p = {test['p']:.2f})"
    return f"{gap} {'lower' if test['difference'] > 0 else 'higher'} (p = {test['p']:.4f})"
