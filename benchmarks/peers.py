"""Other exact solvers of the maximum-weight Hamiltonian path problem.

`peers.py NAME CORES < matrices.json` prints an order and its seconds for each matrix, as JSON.
Each solver runs in a separate process and imports only its own library, because OR-Tools and
highspy cannot be loaded together.
"""

import itertools
import json
import sys
import time

import numpy as np

CP_SAT_TIME_LIMIT = 5.0


def permutations(p: np.ndarray, cores: int) -> list[int]:
    """Return the best order by trying every permutation, as the BerTSP paper does."""
    rows = p.tolist()
    orders = itertools.permutations(range(len(p)))
    best = max(orders, key=lambda order: sum(rows[i][j] for i, j in itertools.pairwise(order)))
    return list(best)


def tour_costs(p: np.ndarray) -> np.ndarray:
    """Return the costs 1 - p, with a dummy node 0 that closes a path into a tour at no cost."""
    return np.pad(1 - p, (1, 0))


def order_from_successors(successor: dict[int, int]) -> list[int]:
    """Return the units on the cycle through the dummy node 0. Node i is unit i - 1."""
    tour = [successor[0]]
    while tour[-1] != 0:
        tour.append(successor[tour[-1]])
    return [node - 1 for node in tour[:-1]]


def python_tsp(p: np.ndarray, cores: int) -> list[int]:
    """Return the best order, using the dynamic programming solver of python-tsp."""
    from python_tsp.exact import solve_tsp_dynamic_programming

    tour, _ = solve_tsp_dynamic_programming(tour_costs(p))
    return [node - 1 for node in tour[1:]]


def cp_sat(p: np.ndarray, cores: int) -> list[int]:
    """Return the best order, using the circuit constraint of OR-Tools' CP-SAT on integer costs."""
    from ortools.sat.python import cp_model

    costs = np.rint(1e7 * tour_costs(p)).astype(int)
    model = cp_model.CpModel()
    arcs = [(i, j, model.new_bool_var("")) for i, j in itertools.permutations(range(len(costs)), 2)]
    model.add_circuit(arcs)
    variables = [variable for _, _, variable in arcs]
    weights = [int(costs[i, j]) for i, j, _ in arcs]
    model.minimize(cp_model.LinearExpr.weighted_sum(variables, weights))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = cores
    solver.parameters.max_time_in_seconds = CP_SAT_TIME_LIMIT
    solver.solve(model)
    successor = {i: j for i, j, variable in arcs if solver.boolean_value(variable)}
    return order_from_successors(successor)


def highs(p: np.ndarray, cores: int) -> list[int]:
    """Return the best order, solving an assignment model on HiGHS and cutting off its subtours."""
    import highspy

    costs = 1e3 * tour_costs(p).ravel()
    size = len(p) + 1
    arcs = np.arange(size * size).reshape(size, size)
    model = highspy.Highs()
    model.setOptionValue("output_flag", False)
    model.setOptionValue("mip_rel_gap", 0.0)
    model.setOptionValue("threads", cores)
    upper = 1 - np.eye(size).ravel()
    model.addCols(len(costs), costs, np.zeros(len(costs)), upper, 0, [], [], [])
    model.changeColsIntegrality(len(costs), arcs.ravel(), np.ones(len(costs), np.uint8))
    # Every node has one successor and one predecessor.
    for node_arcs in (*arcs, *arcs.T.copy()):
        model.addRow(1, 1, size, node_arcs, np.ones(size))
    while True:
        model.run()
        solution = np.reshape(model.getSolution().col_value, (size, size))
        successor = solution.argmax(axis=1).tolist()
        order = order_from_successors(dict(enumerate(successor)))
        if len(order) == len(p):
            return order
        unvisited = set(range(size))
        while unvisited:
            cycle = [unvisited.pop()]
            while successor[cycle[-1]] in unvisited:
                cycle.append(successor[cycle[-1]])
                unvisited.remove(cycle[-1])
            inner_arcs = arcs[np.ix_(cycle, cycle)].ravel()
            model.addRow(0, len(cycle) - 1, len(inner_arcs), inner_arcs, np.ones(len(inner_arcs)))


SOLVERS = {"permutations": permutations, "python_tsp": python_tsp, "cp_sat": cp_sat, "highs": highs}

if __name__ == "__main__":
    solve = SOLVERS[sys.argv[1]]
    cores = int(sys.argv[2])
    solve(np.eye(3), cores)  # imports the library before anything is timed
    answers = []
    for matrix in map(np.array, json.load(sys.stdin)):
        started = time.perf_counter()
        order = solve(matrix, cores)
        answers.append((order, time.perf_counter() - started))
    json.dump(answers, sys.stdout)
