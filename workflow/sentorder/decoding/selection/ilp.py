"""The flow formulation of Deshpande, Barzilay and Karger, on HiGHS."""

import threading
import time

import highspy
import numpy as np
from scipy import sparse

from sentorder.decoding.result import Result
from sentorder.decoding.selection.beam import beam_search
from sentorder.decoding.selection.graph import INFEASIBLE, Graph, Options, score_of

Status = highspy.HighsModelStatus
# Weights are rescaled to this spread, since HiGHS's tolerances are absolute.
SPREAD = 1e3
GRACE = 0.25  # seconds


def ilp(graph: Graph, k: int, options: Options) -> Result:
    n = len(graph.selection)
    # Node n is the source where an edge leaves it, and the sink where an edge enters it.
    weights = np.full((n + 1, n + 1), -np.inf)
    weights[:n, :n] = graph.transition + graph.selection
    weights[n, :n], weights[:n, n] = graph.first + graph.selection, graph.last
    tails, heads = np.nonzero(np.isfinite(weights))
    if not (tails == n).any() or not (heads == n).any():
        raise ValueError(INFEASIBLE)
    # Every path has one edge from the source, one to the sink and k - 1 others.
    gains, kind, shift = weights[tails, heads], (tails == n) + 2 * (heads == n), 0.0
    for which, edges in enumerate((k - 1, 1, 1)):
        top = gains[kind == which].max() if (kind == which).any() else 0.0
        gains[kind == which] -= top
        shift += edges * top
    unit = np.median(-gains[gains < 0]) / SPREAD if gains.any() else 1.0
    highs = build_model(tails, heads, gains / unit, graph.classes, k)
    has_returned = solve(highs, options.deadline)
    status = highs.getModelStatus() if has_returned else Status.kTimeLimit
    if status in (Status.kInfeasible, Status.kUnboundedOrInfeasible):
        raise ValueError(INFEASIBLE)
    if status not in (Status.kOptimal, Status.kTimeLimit):
        raise RuntimeError(f"HiGHS failed: {status}")
    if has_returned and (solution := highs.getSolution()).value_valid:
        chosen = np.array(solution.col_value[: len(tails)]) > 0.5
        following, walk = dict(zip(tails[chosen], heads[chosen], strict=True)), [n]
        for _ in range(k):
            walk.append(following[walk[-1]])
        path = np.array(walk[1:], np.int64)
    elif not len(path := beam_search(*graph, k, 1)):
        raise TimeoutError("the ILP found no path within the time limit")
    score = score_of(path, graph)
    if status == Status.kOptimal:
        return Result(path.tolist(), score, optimal=True, gap=0.0)
    bound = shift + unit * min(highs.getInfo().mip_dual_bound if has_returned else 0.0, 0.0)
    return Result(path.tolist(), score, False, gap=max(float(bound - score), 0), timed_out=True)


def solve(highs: highspy.Highs, deadline: float) -> bool:
    """Say whether HiGHS came back in time. If not, it is told to stop, and left to do so.

    On a large model it looks at neither its clock nor Ctrl-C for seconds on end.
    """
    highs.setOptionValue("time_limit", max(deadline - time.perf_counter(), 0.0))
    is_abandoned = threading.Event()
    highs.cbMipInterrupt += lambda event: event.interrupt(is_abandoned.is_set())
    solver = threading.Thread(target=highs.run)  # a daemon could abort the process as it exits
    try:
        solver.start()
        while solver.is_alive() and time.perf_counter() < deadline + GRACE:
            solver.join(0.05)
        return not solver.is_alive()
    finally:
        is_abandoned.set()


def build_model(
    tails: np.ndarray, heads: np.ndarray, gains: np.ndarray, classes: np.ndarray, k: int
) -> highspy.Highs:
    """Return the model, with a binary column for each edge and then a flow for each."""
    n, count = len(classes), len(tails)

    def incidence(rows: np.ndarray, height: int) -> sparse.csr_array:
        return sparse.csr_array((np.ones(count), (rows, np.arange(count))), (height, count))

    leaves, enters = incidence(tails, n + 1), incidence(heads, n + 1)
    identity = sparse.eye_array(count)
    # k + 1 units leave the source and 1 reaches the sink. An edge between words carries 2 to k.
    most = np.where(tails == n, k + 1.0, np.where(heads == n, 1.0, k))
    constraints: list[tuple] = [  # the coefficients of edges and of flows, then the bounds
        (leaves[[n]], None, 1, 1),
        (enters[[n]], None, 1, 1),
        ((enters - leaves)[:n], None, 0, 0),
        (incidence(np.r_[classes, n][tails], n + 1)[:n], None, 0, 1),
        (None, leaves[[n]], k + 1, k + 1),
        (None, enters[[n]], 1, 1),
        (-enters[:n], (enters - leaves)[:n], 0, 0),
        (sparse.diags_array(-most), identity, -np.inf, 0),
    ]
    matrix = sparse.block_array([row[:2] for row in constraints], format="csr")
    heights = [(flows if edges is None else edges).shape[0] for edges, flows, *_ in constraints]
    lower, upper = np.repeat([row[2:] for row in constraints], heights, axis=0).T.copy()
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    # The default gap of 1e-4 would pass a worse path as optimal.
    highs.setOptionValue("mip_rel_gap", 0.0)
    # On title graphs, presolve removes little and makes the solve ten to fifty times slower.
    highs.setOptionValue("presolve", "off")
    costs, zeros = np.r_[gains, np.zeros(count)], np.zeros(2 * count)
    highs.addCols(2 * count, costs, zeros, np.r_[np.ones(count), most], 0, [], [], [])
    highs.addRows(len(lower), lower, upper, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
    highs.changeColsIntegrality(count, np.arange(count), np.ones(count, np.uint8))
    highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
    return highs
