"""The ROUGE of each title and summary, in a folder that holds all that the report needs."""

import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.evaluation.paths import OUTCOMES_SCHEMA, PATHS, QUOTED, WRITTEN
from sentorder.generation.graphs import read_cases
from sentorder.generation.rouge import rouge


def measure_selections(
    out: Path, graphs: Path, paths: Path, written: Path | None, counts: Path
) -> None:
    """Write a row for each graph and each decoder or baseline. Only `texts.json` quotes text."""
    cases = {case.id: case for case in read_cases(graphs)}
    rows = PATHS.open_parquet(paths).read().to_pylist()
    for row in rows:
        row["text"] = cases[row["id"]].graph.text(row["order"])
    baselines = {name: case.baselines for name, case in cases.items()}
    for texts in (baselines, WRITTEN.read_json(written)["texts"] if written else {}):
        rows += [
            {"id": name, "decoder": method, "k": cases[name].k, "text": text}
            for name, by_method in texts.items()
            for method, text in by_method.items()
        ]
    quoted: dict[str, Any] = defaultdict(dict)
    for row in rows:
        case = cases[row["id"]]
        row |= rouge(row["text"], case.references) | {"vertices": len(case.graph.units)}
        quoted[case.id] |= {"reference": case.references[0], row["decoder"]: row["text"]}
    pq.write_table(pa.Table.from_pylist(rows, OUTCOMES_SCHEMA), out / "outcomes.parquet")
    QUOTED.write_json(out / "texts.json", {"texts": quoted})
    for file in (counts, paths.with_name("sweeps.json"), *graphs.parent.glob("restored.json")):
        shutil.copyfile(file, out / file.name)
