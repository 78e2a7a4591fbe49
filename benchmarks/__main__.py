"""Run benchmarks on an experiment's data, and write their tables to benchmarks/results/."""

import argparse
import importlib
import shutil
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import describe_processor

BENCHMARKS = (
    "selection",
    "atsp",
    "optima",
    "proofs",
    "scoring",
    "commands",
    "splitters",
    "start",
    "check",
    "llama_cpp",
    "ready",
    "encoders",
)
# All other benchmarks need the scores and models of the experiment in --data.
NEED_NO_EXPERIMENT = {"optima", "splitters", "start", "check", "llama_cpp"}
NEED_GENERAL_CORPORA = {"ready", "encoders", "commands"}


def parse_arguments() -> argparse.Namespace:
    """Parse the command line, and exit with an error if a benchmark's inputs are missing."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)} (default: all)"
    )
    parser.add_argument(
        "--data", type=Path, default=Path("data/cpu"), help="the experiment's data folder"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("benchmarks/results"), help="the folder for the tables"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"unknown benchmark {', '.join(unknown)}")
    if not arguments.names:
        arguments.names = BENCHMARKS
    selected = set(arguments.names)
    if "llama_cpp" in selected and not shutil.which("llama-bench"):
        parser.error("llama_cpp needs llama.cpp's llama-bench on the PATH. Install it")
    general = arguments.data.with_name("general")
    if selected & NEED_GENERAL_CORPORA and not (general / "corpora").is_dir():
        parser.error(f"{general} has no corpora. Run `prepare` of the general experiment first")
    need_scores = selected - NEED_NO_EXPERIMENT - NEED_GENERAL_CORPORA
    if need_scores and not (arguments.data / "scores").is_dir():
        parser.error(f"{arguments.data} has no scores. Run the cpu experiment first")
    return arguments


def main() -> None:
    """Run the selected benchmarks. Write and print each table, with a note on the processor."""
    arguments = parse_arguments()
    arguments.out.mkdir(parents=True, exist_ok=True)
    processor_note = f"Measured on {describe_processor()}."
    for name in arguments.names:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        for table in benchmark.run(arguments.data, arguments.out):
            text = replace(table, notes=[*table.notes, processor_note]).markdown()
            (arguments.out / f"{table.name}.md").write_text(text, encoding="utf-8")
            print(text, flush=True)


if __name__ == "__main__":
    main()
