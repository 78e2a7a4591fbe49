"""The linear relaxation of an ordering problem, on HiGHS, with its constraints added as needed."""

from collections.abc import Sequence

import highspy
import numpy as np

from sentorder.decoding.order.costs import is_flat
from sentorder.decoding.order.cuts import VIOLATION, broken_triangles, isolated_sets
from sentorder.decoding.stopping import seconds_left

Status = highspy.HighsModelStatus
# HiGHS is deaf to Ctrl-C, so it comes back this often, and goes on from where it was.
SLICE = 0.5


class Relaxation:
    """Has a column for each free pair of `before`, and one for each allowed arc of `step`.

    Each entry of x and y is a constant plus a multiple of one column. Entries are addressed by one
    index: x's come first, then y's.
    """

    def __init__(self, before: np.ndarray, step: np.ndarray) -> None:
        n = self.n = len(before)
        self.has_before, self.has_step = not is_flat(before), not is_flat(step)
        entries = np.arange(n * n + (n + 1) ** 2)
        self.x, self.y = entries[: n * n].reshape(n, n), entries[n * n :].reshape(n + 1, n + 1)
        free = np.triu(np.isfinite(before + before.T), 1) & self.has_before
        pairs, mirrored = self.x[free], self.x.T[free]
        arcs = self.y[np.isfinite(step) & self.has_step]
        self.columns = np.arange(len(pairs) + len(arcs), dtype=np.int32)
        self.column = np.zeros(len(entries), np.int32)
        self.sign, self.constant = np.zeros(len(entries)), np.zeros(len(entries))
        self.column[np.r_[pairs, arcs]], self.column[mirrored] = self.columns, range(len(pairs))
        self.sign[np.r_[pairs, arcs]], self.sign[mirrored] = 1, -1
        self.constant[np.r_[mirrored, self.x[np.isinf(before.T)]]] = 1
        costs = np.nan_to_num(np.r_[before.ravel(), step.ravel()], posinf=0.0)
        self.offset = float(costs @ self.constant)
        # One more column, fixed at 0, keeps HiGHS from calling a problem with none "empty".
        self.costs = np.bincount(self.column, costs * self.sign, len(self.columns) + 1)
        self.highs = highspy.Highs()
        self.highs.setOptionValue("output_flag", False)
        self.highs.setOptionValue("presolve", "off")
        upper = np.r_[np.ones(len(self.columns)), 0]
        self.highs.addCols(len(upper), self.costs, 0 * upper, upper, 0, [], [], [])
        if self.has_step:
            self.add_rows([*self.y, *self.y.T], np.ones(2 * n + 2), equal=True)

    def add_rows(self, rows: Sequence[np.ndarray], limits: np.ndarray, equal: bool = False) -> None:
        """Require each row's entries to sum to at most its limit."""
        entries = np.concatenate(rows)
        row = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        upper = limits - np.bincount(row, self.constant[entries], len(rows))
        lower = upper if equal else np.full(len(rows), -np.inf)
        used = self.sign[entries] != 0
        starts = np.searchsorted(row[used], np.arange(len(rows))).astype(np.int32)
        columns, signs = self.column[entries[used]], self.sign[entries[used]]
        self.highs.addRows(len(rows), lower, upper, len(columns), starts, columns, signs)

    def solve(self, lower: np.ndarray, upper: np.ndarray, cutoff: float, deadline: float) -> float:
        """Return a lower bound on the cost within the columns' bounds.

        If it is below `cutoff` and time is left, `values` and `reduced` hold the solution.
        """
        self.highs.changeColsBounds(len(self.columns), self.columns, lower, upper)
        bound = -np.inf
        while (seconds := seconds_left(deadline)) > 0:
            self.highs.setOptionValue("time_limit", self.highs.getRunTime() + min(seconds, SLICE))
            self.highs.run()
            status = self.highs.getModelStatus()
            if status in (Status.kInfeasible, Status.kUnboundedOrInfeasible):
                return np.inf
            if status == Status.kTimeLimit:
                continue
            if status != Status.kOptimal:
                raise RuntimeError(f"HiGHS failed on a relaxation: {status}")
            bound = self.offset + self.highs.getObjectiveValue()
            solution = self.highs.getSolution()
            self.values = np.array(solution.col_value)
            self.reduced = np.array(solution.col_dual)
            if bound >= cutoff or not self.add_cuts():
                break
        return bound

    def entries(self) -> np.ndarray:
        return self.constant + self.sign * self.values[self.column]

    def add_cuts(self) -> bool:
        entries, n = self.entries(), self.n
        rows: list[np.ndarray] = []
        limits: list[float] = []
        if self.has_step:
            for inside in isolated_sets(entries[self.y]):
                side = np.flatnonzero(inside if 2 * inside.sum() <= n else ~inside)
                rows.append(self.y[np.ix_(side, side)].ravel())
                limits.append(len(side) - 1)
        if self.has_before:
            i, j, k = broken_triangles(entries[self.x], entries[self.y]).T
            rows += list(np.c_[self.x[i, j], self.x[j, k], self.x[k, i], self.y[j, i]])
            limits += [2] * len(i)
        if self.has_before and self.has_step:
            # If j precedes i, then j does not follow i, i is not first and j is not last.
            i, j = np.nonzero(~np.eye(n, dtype=bool))
            links = np.c_[np.tile(self.x[j, i], 3), np.r_[self.y[i, j], self.y[n, i], self.y[j, n]]]
            broken = links[entries[links].sum(axis=1) > 1 + VIOLATION]
            rows += list(broken)
            limits += [1] * len(broken)
        if rows:
            self.add_rows(rows, np.array(limits))
        return bool(rows)

    def rounded_order(self) -> np.ndarray:
        """Return an order close to the solution, which is the solution if that is integral."""
        entries = self.entries()
        if self.has_before:
            return np.argsort(entries[self.x].sum(axis=0), kind="stable")
        follows, order = entries[self.y][:, :-1], [self.n]
        for _ in range(self.n):
            order.append(int(follows[order[-1]].argmax()))
            follows[:, order[-1]] = -1
        return np.array(order[1:])
