"""`best_order` on TSPLIB and LOLIB instances with published optima, from SENTORDER_SHARED."""

import csv
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import MACHINE, timed
from sentorder import best_order
from sentorder.report.rendering.table import Table, frame


def run(data: Path, out: Path) -> Iterator[Table]:
    if not (shared := os.environ.get("SENTORDER_SHARED")):
        print("Skipped optima: SENTORDER_SHARED names no folder of instances.", file=sys.stderr)
        return
    instances, rows = list(published_instances(Path(shared))), []
    for _, terms, _ in (instances[0], instances[1], instances[-1]):
        best_order(**terms)
    for name, terms, optimum in instances:
        call = timed(best_order, **terms)
        row = {
            "instance": name,
            "published": abs(int(optimum)),
            "found": abs(int(call.result.score)),
        }
        rows.append(row | {"proved": str(call.result.optimal), "seconds": call.seconds})
    yield Table("optima", "Published optima", frame(rows), [MACHINE], {"seconds": ".3f"})


def published_instances(shared: Path) -> Iterator[tuple[str, dict[str, np.ndarray], float]]:
    with (shared / "reference/optima.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            size, text = int(row["n"]), (shared / "reference" / row["file"]).read_text()
            numbers = text.replace("EOF", "").split()[-size * size :]
            matrix = np.array(numbers, float).reshape(size, size)
            if row["objective"] == "max_upper_triangle":
                yield row["file"], {"precedence": matrix}, float(row["optimum"])
            else:
                tour = {
                    "adjacency": -matrix[1:, 1:],
                    "first": -matrix[0, 1:],
                    "last": -matrix[1:, 0],
                }
                yield row["file"], tour, -float(row["optimum"])
