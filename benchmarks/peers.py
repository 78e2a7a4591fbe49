"""Other exact solvers of the heaviest Hamiltonian path: `peers.py NAME CORES < matrices.json`.

Each runs in a process of its own, and imports only its own library: OR-Tools and highspy clash.
"""

import itertools
import json
import sys
import time

import numpy as np

TIME_LIMIT = 5.0


def permutations(p: np.ndarray, cores: int) -> list[int]:
    """The paper's search."""
    rows = p.tolist()
    orders = itertools.permutations(range(len(p)))
    return list(
        max(orders, key=lambda order: sum(rows[i][j] for i, j in itertools.pairwise(order)))
    )


def tour_costs(p: np.ndarray) -> np.ndarray:
    """Node 0 is the dummy."""
    return np.pad(1 - p, (1, 0))


def follow(successor: dict[int, int]) -> list[int]:
    tour = [successor[0]]
    while tour[-1]:
        tour.append(successor[tour[-1]])
    return [node - 1 for node in tour[:-1]]


def python_tsp(p: np.ndarray, cores: int) -> list[int]:
    from python_tsp.exact import solve_tsp_dynamic_programming

    return [node - 1 for node in solve_tsp_dynamic_programming(tour_costs(p))[0][1:]]


def cp_sat(p: np.ndarray, cores: int) -> list[int]:
    from ortools.sat.python import cp_model

    costs, model = np.rint(1e7 * tour_costs(p)).astype(int), cp_model.CpModel()
    arcs = [(i, j, model.new_bool_var("")) for i, j in itertools.permutations(range(len(costs)), 2)]
    model.add_circuit(arcs)
    weights = [int(costs[i, j]) for i, j, _ in arcs]
    model.minimize(cp_model.LinearExpr.weighted_sum([arc for *_, arc in arcs], weights))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = cores, TIME_LIMIT
    solver.solve(model)
    return follow({i: j for i, j, arc in arcs if solver.boolean_value(arc)})


def highs(p: np.ndarray, cores: int) -> list[int]:
    """An assignment model, solved again with a cut for each subtour until it has none."""
    import highspy

    costs, size = 1e3 * tour_costs(p).ravel(), len(p) + 1
    arcs, model = np.arange(size * size).reshape(size, size), highspy.Highs()
    for option in {"output_flag": False, "mip_rel_gap": 0.0, "threads": cores}.items():
        model.setOptionValue(*option)
    model.addCols(len(costs), costs, 0 * costs, 1 - np.eye(size).ravel(), 0, [], [], [])
    model.changeColsIntegrality(len(costs), arcs.ravel(), np.ones(len(costs), np.uint8))
    for line in (*arcs, *arcs.T.copy()):
        model.addRow(1, 1, size, line, np.ones(size))
    while True:
        model.run()
        successor = np.reshape(model.getSolution().col_value, (size, size)).argmax(axis=1).tolist()
        if len(order := follow(dict(enumerate(successor)))) == len(p):
            return order
        waiting = set(range(size))
        while waiting:
            cycle = [waiting.pop()]
            while successor[cycle[-1]] in waiting:
                cycle.append(successor[cycle[-1]])
                waiting.remove(cycle[-1])
            inside = arcs[np.ix_(cycle, cycle)].ravel()
            model.addRow(0, len(cycle) - 1, len(inside), inside, np.ones(len(inside)))


if __name__ == "__main__":
    solve, cores = globals()[sys.argv[1]], int(sys.argv[2])
    solve(np.eye(3), cores)
    answers = []
    for matrix in map(np.array, json.load(sys.stdin)):
        started = time.perf_counter()
        answers.append((solve(matrix, cores), time.perf_counter() - started))
    json.dump(answers, sys.stdout)
