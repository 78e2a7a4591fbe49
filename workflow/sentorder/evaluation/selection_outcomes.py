"""The stage that measures the ROUGE of titles and summaries, and gathers the report's inputs."""

import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.evaluation.selection_formats import (
    OUTCOMES_SCHEMA,
    PATHS,
    QUOTED_TEXTS,
    WRITTEN_TEXTS,
)
from sentorder.generation.graphs import read_cases
from sentorder.generation.rouge import rouge


def measure_selections(
    out: Path, graphs_file: Path, paths_file: Path, written_file: Path | None, counts_file: Path
) -> None:
    """Write `outcomes.parquet`, with the ROUGE of each decoder and baseline on each graph.

    `written_file` adds the output of `title` or `summarize`. The texts go to `texts.json`, which is
    the only output that quotes the corpus. The counts, sweeps and restored orders are copied, so
    that the report needs no other folder.
    """
    cases = {case.id: case for case in read_cases(graphs_file)}
    rows = PATHS.open_parquet(paths_file).read().to_pylist()
    for row in rows:
        row["text"] = cases[row["id"]].graph.path_text(row["order"])

    baseline_texts = {case_id: case.baselines for case_id, case in cases.items()}
    written_texts = WRITTEN_TEXTS.read_json(written_file)["texts"] if written_file else {}
    for case_id, text_by_method in (*baseline_texts.items(), *written_texts.items()):
        for method, text in text_by_method.items():
            rows.append({"id": case_id, "decoder": method, "k": cases[case_id].k, "text": text})

    texts_by_case: dict[str, Any] = defaultdict(dict)
    for row in rows:
        case = cases[row["id"]]
        row.update(rouge(row["text"], case.references))
        row["vertices"] = len(case.graph.units)
        texts_by_case[case.id] |= {"reference": case.references[0], row["decoder"]: row["text"]}
    pq.write_table(pa.Table.from_pylist(rows, OUTCOMES_SCHEMA), out / "outcomes.parquet")
    QUOTED_TEXTS.write_json(out / "texts.json", {"texts": texts_by_case})

    restored_files = graphs_file.parent.glob("restored.json")  # only summaries have one
    for file in (counts_file, paths_file.with_name("sweeps.json"), *restored_files):
        shutil.copyfile(file, out / file.name)
