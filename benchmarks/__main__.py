"""Run benchmarks on an experiment's data, and write their tables to benchmarks/results/."""

import argparse
import importlib
from pathlib import Path

BENCHMARKS = ("selection", "atsp", "optima", "proofs", "scoring", "commands", "splitters")
BENCHMARKS += ("start", "ready", "encoders")
NEED_NO_RUN = {"optima", "splitters", "start"}
NEED_THE_MIX = {"ready", "encoders", "commands"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}")
    parser.add_argument("--data", type=Path, default=Path("data/cpu"))
    parser.add_argument("--out", type=Path, default=Path("benchmarks/results"))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"unknown benchmark {', '.join(unknown)}")
    asked, general = set(arguments.names or BENCHMARKS), arguments.data.with_name("general")
    if asked & NEED_THE_MIX and not (general / "corpora").is_dir():
        parser.error(f"{general} has no corpora. Run `prepare` of the general experiment first")
    if asked - NEED_NO_RUN - NEED_THE_MIX and not (arguments.data / "scores").is_dir():
        parser.error(f"{arguments.data} has no scores. Run the cpu experiment first")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in arguments.names or BENCHMARKS:
        for table in importlib.import_module(f"benchmarks.{name}").run(
            arguments.data, arguments.out
        ):
            (arguments.out / f"{table.name}.md").write_text(table.markdown(), encoding="utf-8")
            print(table.markdown(), flush=True)


if __name__ == "__main__":
    main()
