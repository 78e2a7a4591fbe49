"""A paper's claims, each beside what was measured here. Direction and size are judged apart."""

from itertools import groupby
from typing import Any, NamedTuple

from sentorder.evaluation.significance import SIGNIFICANCE
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import ABSENT, Table, frame

HOLDS, FAILS, INCONCLUSIVE, NOT_TESTED = "holds", "fails", "inconclusive", "not tested"
MATCHES, SMALLER, LARGER = "matches", "smaller", "larger"
RULE = (
    "A verdict is read off our 95% interval, with no correction for the number of claims. A "
    "direction holds if the interval lies wholly on the claimed side of no gain, and fails if "
    "wholly on the other. A size matches if the interval holds the paper's figure, as rounded, and "
    "keeps within the row's margin of it. It is smaller or larger if the interval misses that "
    "figure, and for a gain in a share of documents, misses it by more than 4 documents. All else "
    "is inconclusive. A claim about every case is settled by counting the cases."
)
HEADER = ["Data", "Model", "Rests on", "Direction", "Size", "Theirs", "Ours"]


class Verdict(NamedTuple):
    claim: str
    dataset: str
    model: str = ""
    rests_on: str = ""  # the cases, and each threshold that bears on them
    theirs: float | None = None
    margin: float | None = None
    ours: float | None = None
    low: float | None = None
    high: float | None = None
    direction: str = ""
    size: str = ""
    style: str = ""  # of the figures

    def holding(self, holds: bool) -> "Verdict":
        return self._replace(direction=HOLDS if holds else FAILS)

    def gaining(self, no_gain: float = 0, rounding: float = 0, slack: float = 0) -> "Verdict":
        """A gain of half or of one and a half times the paper's is no longer the same gain."""
        assert self.low is not None and self.high is not None
        is_clear = not self.low <= no_gain <= self.high
        judged = self.holding(self.low > no_gain) if is_clear else self
        judged = judged._replace(direction=judged.direction or INCONCLUSIVE)
        return judged.sized(abs(self.theirs or 0) / 2, rounding, slack)

    def sized(self, margin: float, rounding: float = 0, slack: float = 0) -> "Verdict":
        if self.theirs is None or self.low is None or self.high is None:
            return self
        below, above = self.low - self.theirs, self.high - self.theirs
        if (miss := max(below, -above) - rounding) > slack:
            return self._replace(margin=margin, size=SMALLER if above < 0 else LARGER)
        is_close = miss <= 0 and max(-below, above) <= margin
        return self._replace(margin=margin, size=MATCHES if is_close else INCONCLUSIVE)

    @property
    def verdict(self) -> str:
        if self.direction and self.size == INCONCLUSIVE:
            return self.direction + ", size inconclusive" * (self.direction != INCONCLUSIVE)
        return ", ".join(filter(None, [self.direction, self.size])) or NOT_TESTED

    def cells(self) -> list[Cell]:
        theirs, ours, low, high = (
            ABSENT if figure is None else format(figure, self.style)
            for figure in (self.theirs, self.ours, self.low, self.high)
        )
        ours += f" [{low}, {high}]" * (self.low is not None)
        margin = [] if self.margin is None else [f"margin {self.margin:{self.style.lstrip('+')}}"]
        rests_on = "; ".join(filter(None, [self.rests_on, *margin]))
        direction = self.direction or NOT_TESTED * (not self.size)
        texts = self.dataset, self.model, rests_on, direction, self.size, theirs, ours
        return [Cell(text or ABSENT, bold=text in (HOLDS, MATCHES)) for text in texts]


def verdict_table(name: str, title: str, verdicts: list[Verdict], notes: list[str]) -> Table:
    by_claim = groupby(verdicts, lambda verdict: verdict.claim)
    groups = [(claim, [verdict.cells() for verdict in group]) for claim, group in by_claim]
    rows = frame(each._asdict() | {"verdict": each.verdict} for each in verdicts)
    layout = Layout(HEADER, groups, [RULE], labels=5)
    return Table(name, title, rows.drop(columns="style"), notes, layout=layout)


def gap_in_words(test: dict[str, Any]) -> str:
    gap = f"{abs(test['difference']):.3f}"
    if test["p"] >= SIGNIFICANCE:
        return f"a gap of {gap}, which could be chance (p = {test['p']:.2f})"
    return f"{gap} {'lower' if test['difference'] > 0 else 'higher'} (p = {test['p']:.4f})"
