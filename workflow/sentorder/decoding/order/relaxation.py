"""The linear relaxation of an ordering problem, solved by HiGHS with cuts added as needed."""

from collections.abc import Sequence

import highspy
import numpy as np

from sentorder.decoding.order.costs import is_flat
from sentorder.decoding.order.cuts import MIN_VIOLATION, violated_subtours, violated_triangles
from sentorder.decoding.stopping import seconds_left

Status = highspy.HighsModelStatus
# HiGHS ignores Ctrl-C, so it is run for at most this long at a time. It resumes where it stopped.
MAX_RUN_SECONDS = 0.5


class Relaxation:
    """A linear program over x[i, j] (i comes before j) and y[i, j] (j comes right after i).

    It has a column for each pair that `before` allows in both directions, and one for each arc that
    `step` allows. A flat cost matrix gets no columns.

    The entries of x and y share one flat index, with x first, and `self.x` and `self.y` hold those
    indices. Entry e has the value `constant[e] + sign[e] * values[column_of[e]]`. In this way
    x[j, i] = 1 - x[i, j] needs no column of its own, and neither does a forced or forbidden entry.
    """

    def __init__(self, before: np.ndarray, step: np.ndarray) -> None:
        n = len(before)
        self.n = n
        self.has_before = not is_flat(before)
        self.has_step = not is_flat(step)
        entries = np.arange(n * n + (n + 1) ** 2)
        self.x = entries[: n * n].reshape(n, n)
        self.y = entries[n * n :].reshape(n + 1, n + 1)

        is_free_pair = np.triu(np.isfinite(before + before.T), 1) & self.has_before
        pairs = self.x[is_free_pair]
        mirrored_pairs = self.x.T[is_free_pair]
        forced_pairs = self.x[np.isinf(before.T)]
        arcs = self.y[np.isfinite(step) & self.has_step]
        variables = np.r_[pairs, arcs]
        self.columns = np.arange(len(variables), dtype=np.int32)
        self.column_of = np.zeros(len(entries), np.int32)
        self.column_of[variables] = self.columns
        self.column_of[mirrored_pairs] = range(len(pairs))
        self.sign = np.zeros(len(entries))
        self.sign[variables] = 1
        self.sign[mirrored_pairs] = -1
        self.constant = np.zeros(len(entries))
        self.constant[mirrored_pairs] = 1
        self.constant[forced_pairs] = 1

        entry_costs = np.nan_to_num(np.r_[before.ravel(), step.ravel()], posinf=0.0)
        self.offset = float(entry_costs @ self.constant)
        # A last placeholder column, fixed at 0, keeps HiGHS from reporting the model as empty.
        self.costs = np.bincount(self.column_of, entry_costs * self.sign, len(self.columns) + 1)
        upper = np.r_[np.ones(len(self.columns)), 0]
        self.highs = highspy.Highs()
        self.highs.setOptionValue("output_flag", False)
        self.highs.setOptionValue("presolve", "off")
        self.highs.addCols(len(upper), self.costs, np.zeros_like(upper), upper, 0, [], [], [])
        if self.has_step:
            # Every node has one successor and one predecessor.
            self.add_rows([*self.y, *self.y.T], np.ones(2 * n + 2), equal=True)

    def add_rows(self, rows: Sequence[np.ndarray], limits: np.ndarray, equal: bool = False) -> None:
        """Require each row's entries to sum to at most its limit, or exactly to it if `equal`."""
        entries = np.concatenate(rows)
        row_of = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        upper = limits - np.bincount(row_of, self.constant[entries], len(rows))
        lower = upper if equal else np.full(len(rows), -np.inf)
        has_column = self.sign[entries] != 0
        row_starts = np.searchsorted(row_of[has_column], np.arange(len(rows))).astype(np.int32)
        columns = self.column_of[entries[has_column]]
        signs = self.sign[entries[has_column]]
        self.highs.addRows(len(rows), lower, upper, len(columns), row_starts, columns, signs)

    def solve(self, lower: np.ndarray, upper: np.ndarray, cutoff: float, deadline: float) -> float:
        """Return a lower bound on the cost of orders whose columns are within `lower` and `upper`.

        Cuts are added until none is violated or the bound reaches `cutoff`. If the bound is below
        `cutoff` and the deadline has not passed, `values` and `reduced_costs` hold the solution.
        The bound is inf if the program is infeasible, and -inf if there was no time to solve it.
        """
        self.highs.changeColsBounds(len(self.columns), self.columns, lower, upper)
        bound = -np.inf
        while (seconds := seconds_left(deadline)) > 0:
            time_limit = self.highs.getRunTime() + min(seconds, MAX_RUN_SECONDS)
            self.highs.setOptionValue("time_limit", time_limit)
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
            self.reduced_costs = np.array(solution.col_dual)
            if bound >= cutoff or not self.add_cuts():
                break
        return bound

    def entry_values(self) -> np.ndarray:
        """Return the value of every entry of x and y in the current solution, by flat index."""
        return self.constant + self.sign * self.values[self.column_of]

    def add_cuts(self) -> bool:
        """Add inequalities that the current solution violates. Return whether there were any."""
        n = self.n
        values = self.entry_values()
        rows: list[np.ndarray] = []
        limits: list[float] = []
        if self.has_step:
            for is_inside in violated_subtours(values[self.y]):
                # Both sides of a cut give the same constraint, and the smaller has fewer entries.
                side = np.flatnonzero(is_inside if 2 * is_inside.sum() <= n else ~is_inside)
                rows.append(self.y[np.ix_(side, side)].ravel())
                limits.append(len(side) - 1)
        if self.has_before:
            i, j, k = violated_triangles(values[self.x], values[self.y]).T
            rows += list(np.c_[self.x[i, j], self.x[j, k], self.x[k, i], self.y[j, i]])
            limits += [2] * len(i)
        if self.has_before and self.has_step:
            # If j comes before i, then j is not right after i, i is not first and j is not last.
            i, j = np.nonzero(~np.eye(n, dtype=bool))
            conflicting_arcs = np.r_[self.y[i, j], self.y[n, i], self.y[j, n]]
            conflicts = np.c_[np.tile(self.x[j, i], 3), conflicting_arcs]
            violated = conflicts[values[conflicts].sum(axis=1) > 1 + MIN_VIOLATION]
            rows += list(violated)
            limits += [1] * len(violated)
        if rows:
            self.add_rows(rows, np.array(limits))
        return bool(rows)

    def round_to_order(self) -> np.ndarray:
        """Return an order close to the current solution, and equal to it if that is integral."""
        values = self.entry_values()
        if self.has_before:
            predecessor_counts = values[self.x].sum(axis=0)
            return np.argsort(predecessor_counts, kind="stable")
        # From the dummy node, keep following the largest arc into an unvisited unit.
        arcs = values[self.y][:, :-1]
        tour = [self.n]
        for _ in range(self.n):
            unit = int(arcs[tour[-1]].argmax())
            tour.append(unit)
            arcs[:, unit] = -1
        return np.array(tour[1:])
