"""Verdicts on a paper's claims. Each has two parts: the direction of an effect, and its size."""

import math
from collections import Counter
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from sentorder.evaluation.significance import SIGNIFICANCE_LEVEL
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import ABSENT, Table, make_frame

HOLDS = "holds"
FAILS = "fails"
INCONCLUSIVE = "inconclusive"
NOT_TESTED = "not tested"
MATCHES = "matches"
SMALLER = "smaller"
LARGER = "larger"

RULE = (
    "Verdicts use our 95% interval, with no correction for multiple comparisons. The direction "
    "holds if the whole interval is on the claimed side of no effect, and fails if it is on the "
    "other side. The size matches if the interval contains the paper's rounded figure and stays "
    "within the stated margin of it. The size is smaller or larger if the interval excludes that "
    "figure; a gain in a percentage of documents must miss it by more than 4 documents. Anything "
    "else is inconclusive. A claim about every case is decided by counting the cases."
)
SUMMARY_NOTE = (
    "Paper and Ours give the range over the test sets. The last three columns count the test sets "
    "on which our 95% interval supports the claim, contradicts it, or does neither. A supported "
    "gain may differ in size from the paper's."
)
HEADER = ["Data", "Model", "Based on", "Direction", "Size", "Paper", "Ours"]
SUMMARY_HEADER = ["Claim", "Paper", "Ours", "Supported", "Contradicted", "Inconclusive"]


class Verdict(NamedTuple):
    """One claim on one dataset: the paper's figure, ours with its interval, and the outcome."""

    claim: str
    dataset: str
    model: str = ""
    rests_on: str = ""  # the number of cases, and any setting that affects the result
    theirs: float | None = None
    margin: float | None = None
    ours: float | None = None
    low: float | None = None
    high: float | None = None
    direction: str = ""
    size: str = ""
    number_format: str = ""

    def with_direction(self, holds: bool) -> "Verdict":
        """Return a copy whose direction holds or fails."""
        return self._replace(direction=HOLDS if holds else FAILS)

    def as_gain(self, no_gain: float = 0, rounding: float = 0, slack: float = 0) -> "Verdict":
        """Decide the direction and size of a claim that a figure is greater than `no_gain`.

        The direction is inconclusive if our interval contains `no_gain`. The size is decided by
        `with_size`, with a margin of half the paper's figure.
        """
        assert self.low is not None and self.high is not None
        if self.low <= no_gain <= self.high:
            verdict = self._replace(direction=INCONCLUSIVE)
        else:
            verdict = self.with_direction(self.low > no_gain)
        return verdict.with_size(abs(self.theirs or 0) / 2, rounding, slack)

    def with_size(self, margin: float, rounding: float = 0, slack: float = 0) -> "Verdict":
        """Decide whether our figure matches the paper's within `margin`, or is smaller or larger.

        `rounding` is the possible rounding error of the paper's figure. An interval that misses
        that figure by no more than `slack` is inconclusive. Without the paper's figure or our
        interval, the verdict is returned unchanged.
        """
        if self.theirs is None or self.low is None or self.high is None:
            return self
        low_offset = self.low - self.theirs
        high_offset = self.high - self.theirs
        miss = max(low_offset, -high_offset) - rounding
        if miss > slack:
            return self._replace(margin=margin, size=SMALLER if high_offset < 0 else LARGER)
        is_close = miss <= 0 and max(-low_offset, high_offset) <= margin
        return self._replace(margin=margin, size=MATCHES if is_close else INCONCLUSIVE)

    @property
    def verdict(self) -> str:
        """The direction and the size in one phrase, for the CSV file."""
        if self.direction == self.size == INCONCLUSIVE:
            return INCONCLUSIVE
        if self.direction and self.size == INCONCLUSIVE:
            return f"{self.direction}, size inconclusive"
        return ", ".join(filter(None, [self.direction, self.size])) or NOT_TESTED

    def format_number(self, number: float | None) -> str:
        """Format one of this verdict's figures, which may be missing."""
        return ABSENT if number is None else format(number, self.number_format)

    def cells(self) -> list[Cell]:
        """Return this verdict's row under `HEADER`."""
        ours = self.format_number(self.ours)
        if self.low is not None and self.high is not None:
            if math.isfinite(self.high - self.low):
                ours += f" [{self.format_number(self.low)}, {self.format_number(self.high)}]"
            else:
                ours += " (too few cases for an interval)"
        basis = [self.rests_on] if self.rests_on else []
        if self.margin is not None:
            basis.append(f"margin {self.margin:{self.number_format.lstrip('+')}}")
        direction = self.direction if self.direction or self.size else NOT_TESTED
        theirs = self.format_number(self.theirs)
        texts = self.dataset, self.model, "; ".join(basis), direction, self.size, theirs, ours
        return [Cell(text or ABSENT, bold=text in (HOLDS, MATCHES)) for text in texts]


def verdict_table(name: str, title: str, verdicts: list[Verdict]) -> Table:
    """Return the full table of verdicts. Those on one claim must be adjacent."""
    by_claim = groupby(verdicts, lambda verdict: verdict.claim)
    groups = [(claim, [verdict.cells() for verdict in group]) for claim, group in by_claim]
    rows = make_frame(verdict._asdict() | {"verdict": verdict.verdict} for verdict in verdicts)
    layout = Layout(HEADER, groups, [RULE], labels=5)
    return Table(name, title, rows.drop(columns="number_format"), layout=layout)


def summarize_claims(verdicts: pd.DataFrame) -> Layout:
    """Condense the rows of a `verdict_table` to one for each claim that was tested."""
    lines = []
    for claim, rows in verdicts.dropna(subset="ours").groupby("claim", sort=False):
        figures = [format_range(rows["theirs"]), format_range(rows["ours"])]
        counts = map(str, count_outcomes(rows))
        lines.append([Cell(text) for text in (claim, *figures, *counts)])
    return Layout(SUMMARY_HEADER, [("", lines)], [SUMMARY_NOTE])


def claims_summary_table(verdicts: Table) -> Table:
    """Return a `verdict_table` that displays one row for each claim."""
    return replace(verdicts, layout=summarize_claims(verdicts.rows))


def count_outcomes(verdicts: pd.DataFrame) -> tuple[int, int, int]:
    """Count the verdicts that support their claim, contradict it, and are inconclusive.

    A claim with no direction says that a level is reached, so a larger figure supports it.
    """
    outcomes = Counter(
        direction if direction in (HOLDS, FAILS, INCONCLUSIVE) else size
        for direction, size in zip(verdicts["direction"], verdicts["size"], strict=True)
    )
    supported = outcomes[HOLDS] + outcomes[MATCHES] + outcomes[LARGER]
    return supported, outcomes[FAILS] + outcomes[SMALLER], outcomes[INCONCLUSIVE]


def format_range(figures: pd.Series) -> str:
    """Format the range of some figures, with fewer decimals the larger they are."""
    numbers = figures.dropna().astype(float)
    if numbers.empty:
        return ABSENT
    largest = numbers.abs().max()
    if largest >= 100 or largest == 0:
        decimals = 0
    elif largest >= 10:
        decimals = 1
    elif largest >= 1:
        decimals = 2
    else:
        decimals = 3
    low, high = (f"{number:z,.{decimals}f}" for number in (numbers.min(), numbers.max()))
    return low if low == high else f"{low} to {high}"


def describe_difference(test: dict[str, Any]) -> str:
    """Describe how a baseline differs from a system, given their paired test."""
    gap = f"{abs(test['difference']):.3f}"
    if test["p"] >= SIGNIFICANCE_LEVEL:
        return f"the difference of {gap} is not significant (p = {test['p']:.2f})"
    return f"that is {gap} {'lower' if test['difference'] > 0 else 'higher'} (p = {test['p']:.4f})"
