"""The integer linear program (ILP) of the randomized decoding paper (Deshpande et al., 2007).

It is a flow formulation, solved by HiGHS. Edge e goes from node `tails[e]` to node `heads[e]`.
Besides the n units there is node n, which is the source as a tail and the sink as a head.
"""

import threading
import time

import highspy
import numpy as np
from scipy import sparse

from sentorder.decoding.result import Result
from sentorder.decoding.selection.beam import beam_search
from sentorder.decoding.selection.graph import NO_PATH_MESSAGE, Graph, Options, score_of

Status = highspy.HighsModelStatus
# Weights are rescaled so that their median size is this, since HiGHS's tolerances are absolute.
SCALED_MEDIAN_WEIGHT = 1e3
GRACE_SECONDS = 0.25  # how long after the deadline to wait for HiGHS


def ilp(graph: Graph, k: int, options: Options) -> Result:
    """Return the best path of k units with a proof or, at the deadline, the best one found.

    If HiGHS has no solution by the deadline, the greedy path is returned.
    """
    n = len(graph.selection)
    # An edge's weight includes the selection weight of its head.
    weights = np.full((n + 1, n + 1), -np.inf)
    weights[:n, :n] = graph.transition + graph.selection
    weights[n, :n] = graph.first + graph.selection
    weights[:n, n] = graph.last
    tails, heads = np.nonzero(np.isfinite(weights))
    leaves_source = tails == n
    enters_sink = heads == n
    if not leaves_source.any() or not enters_sink.any():
        raise ValueError(NO_PATH_MESSAGE)

    # Every path has k - 1 inner edges, one from the source and one to the sink. So each of these
    # groups can be shifted to a maximum of 0 without changing which path is best.
    gains = weights[tails, heads]
    is_inner = ~leaves_source & ~enters_sink
    shift = 0.0
    for in_group, edges_per_path in ((is_inner, k - 1), (leaves_source, 1), (enters_sink, 1)):
        largest = gains[in_group].max() if in_group.any() else 0.0
        gains[in_group] -= largest
        shift += edges_per_path * largest
    scale = np.median(-gains[gains < 0]) / SCALED_MEDIAN_WEIGHT if gains.any() else 1.0

    highs = build_model(tails, heads, gains / scale, graph.classes, k)
    has_returned = run_until_deadline(highs, options.deadline)
    status = highs.getModelStatus() if has_returned else Status.kTimeLimit
    if status in (Status.kInfeasible, Status.kUnboundedOrInfeasible):
        raise ValueError(NO_PATH_MESSAGE)
    if status not in (Status.kOptimal, Status.kTimeLimit):
        raise RuntimeError(f"HiGHS failed: {status}")

    solution = highs.getSolution() if has_returned else None
    if solution is not None and solution.value_valid:
        is_chosen = np.array(solution.col_value[: len(tails)]) > 0.5
        successor = dict(zip(tails[is_chosen], heads[is_chosen], strict=True))
        nodes = [n]
        for _ in range(k):
            nodes.append(successor[nodes[-1]])
        path = np.array(nodes[1:], np.int64)
    else:
        path = beam_search(*graph, k, 1)
        if not len(path):
            raise TimeoutError("the ILP found no path within the time limit")
    score = score_of(path, graph)
    if status == Status.kOptimal:
        return Result(path.tolist(), score, optimal=True, gap=0.0)
    # No gain is positive, so 0 is a valid bound when HiGHS has none.
    dual_bound = highs.getInfo().mip_dual_bound if has_returned else 0.0
    upper_bound = shift + scale * min(dual_bound, 0.0)
    gap = max(float(upper_bound - score), 0)
    return Result(path.tolist(), score, optimal=False, gap=gap, timed_out=True)


def run_until_deadline(highs: highspy.Highs, deadline: float) -> bool:
    """Run HiGHS in a thread, and return whether it came back in time.

    On a large model, HiGHS can ignore both its time limit and Ctrl-C for many seconds. In that
    case it is told to stop, and is left to do so in the background.
    """
    highs.setOptionValue("time_limit", max(deadline - time.perf_counter(), 0.0))
    is_abandoned = threading.Event()
    highs.cbMipInterrupt += lambda event: event.interrupt(is_abandoned.is_set())
    # Not a daemon thread, since one that is still in HiGHS could abort the process at exit.
    thread = threading.Thread(target=highs.run)
    try:
        thread.start()
        while thread.is_alive() and time.perf_counter() < deadline + GRACE_SECONDS:
            thread.join(0.05)
        return not thread.is_alive()
    finally:
        is_abandoned.set()


def build_model(
    tails: np.ndarray, heads: np.ndarray, gains: np.ndarray, classes: np.ndarray, k: int
) -> highspy.Highs:
    """Return the ILP, with a binary column for each edge followed by a flow column for each edge.

    The source sends a flow of k + 1, of which each chosen unit and the sink consume 1. That fixes
    the path's length, and rules out cycles that are not connected to it.
    """
    n = len(classes)
    edge_count = len(tails)

    def incidence(row_of_edge: np.ndarray) -> sparse.csr_array:
        """Return a matrix with a column for each edge e, which has a 1 in row `row_of_edge[e]`."""
        coordinates = (row_of_edge, np.arange(edge_count))
        return sparse.csr_array((np.ones(edge_count), coordinates), (n + 1, edge_count))

    leaves = incidence(tails)
    enters = incidence(heads)
    leaves_class = incidence(np.r_[classes, n][tails])
    net_inflow = (enters - leaves)[:n]
    # An edge carries k + 1 from the source, 1 into the sink, and at most k between two units.
    capacity = np.where(tails == n, k + 1.0, np.where(heads == n, 1.0, k))
    # Each block of rows is (coefficients of edges, coefficients of flows, lower, upper).
    constraints: list[tuple] = [
        (leaves[[n]], None, 1, 1),  # one edge leaves the source
        (enters[[n]], None, 1, 1),  # one edge enters the sink
        (net_inflow, None, 0, 0),  # a unit is left as often as it is entered
        (leaves_class[:n], None, 0, 1),  # a class is used at most once
        (None, leaves[[n]], k + 1, k + 1),  # the flow out of the source
        (None, enters[[n]], 1, 1),  # the flow into the sink
        (-enters[:n], net_inflow, 0, 0),  # a chosen unit consumes 1
        # Only chosen edges carry flow.
        (sparse.diags_array(-capacity), sparse.eye_array(edge_count), -np.inf, 0),
    ]
    matrix = sparse.block_array([block[:2] for block in constraints], format="csr")
    heights = [(flows if edges is None else edges).shape[0] for edges, flows, *_ in constraints]
    row_bounds = np.repeat([block[2:] for block in constraints], heights, axis=0)
    lower, upper = row_bounds.T.copy()

    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    # With the default gap of 1e-4, a worse path could be reported as optimal.
    highs.setOptionValue("mip_rel_gap", 0.0)
    # On title graphs, presolve removes little and makes the solve ten to fifty times slower.
    highs.setOptionValue("presolve", "off")
    costs = np.r_[gains, np.zeros(edge_count)]
    column_lower = np.zeros(2 * edge_count)
    column_upper = np.r_[np.ones(edge_count), capacity]
    highs.addCols(2 * edge_count, costs, column_lower, column_upper, 0, [], [], [])
    highs.addRows(len(lower), lower, upper, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
    highs.changeColsIntegrality(edge_count, np.arange(edge_count), np.ones(edge_count, np.uint8))
    highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
    return highs
