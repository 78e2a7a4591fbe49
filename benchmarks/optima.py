"""`best_order` on TSPLIB and LOLIB instances with published optima, from SENTORDER_SHARED."""

import csv
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import timed
from sentorder import best_order
from sentorder.report.rendering.table import Table, make_frame


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of published and found optima, or nothing if SENTORDER_SHARED is not set."""
    shared = os.environ.get("SENTORDER_SHARED")
    if not shared:
        print("Skipped optima: set SENTORDER_SHARED to the folder of instances.", file=sys.stderr)
        return
    instances = list(published_instances(Path(shared)))
    # Compile the kernels before anything is timed.
    for _, terms, _ in (instances[0], instances[1], instances[-1]):
        best_order(**terms)
    rows = []
    for name, terms, optimum in instances:
        call = timed(best_order, **terms)
        rows.append(
            {
                "instance": name,
                "published": abs(int(optimum)),
                "found": abs(int(call.result.score)),
                "proved": str(call.result.optimal),
                "seconds": call.seconds,
            }
        )
    title = "Instances with published optima"
    yield Table("optima", title, make_frame(rows), formats={"seconds": ".3f"})


def published_instances(shared: Path) -> Iterator[tuple[str, dict[str, np.ndarray], float]]:
    """Yield each instance's file name, its terms for `best_order`, and its optimal score.

    A TSPLIB tour is cut open at city 0, and its distances and optimum are negated.
    """
    with (shared / "reference/optima.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            size = int(row["n"])
            text = (shared / "reference" / row["file"]).read_text()
            numbers = text.replace("EOF", "").split()[-size * size :]
            matrix = np.array(numbers, float).reshape(size, size)
            if row["objective"] == "max_upper_triangle":
                yield row["file"], {"precedence": matrix}, float(row["optimum"])
            else:
                terms = {
                    "adjacency": -matrix[1:, 1:],
                    "first": -matrix[0, 1:],
                    "last": -matrix[1:, 0],
                }
                yield row["file"], terms, -float(row["optimum"])
