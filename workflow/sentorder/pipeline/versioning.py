"""Telling DVC of each experiment that was run: its data, and its metrics, plots and models."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from sentorder.models.card import CARD_FILE

DECLARATIONS = Path("data/dvc.yaml")
HEADER = (
    "# The metrics, plots and models of each experiment that was run. The workflow writes it.\n"
)
CURVES = {"loss": ["train_loss", "dev_loss"], "dev_accuracy": ["dev_accuracy"]}


def commit(experiments: set[str], with_own_data: set[str]) -> str:
    """Put the experiments' data in DVC's cache, and return a line that says so.

    Git already holds all that an experiment on shipped scores rests on, so it needs no pointer.
    """
    declare(experiments)
    present = (name for name in sorted(experiments) if Path("data", name).is_dir())
    pointers = [Path("data", f"{name}.dvc") for name in present]
    pointers = [path for path in pointers if path.stem in with_own_data or path.exists()]
    if not pointers:
        return ""
    if not Path(".git").exists() or not Path(".dvc").is_dir():
        return "Nothing was committed to DVC, because this is not a git and DVC repository."
    for pointer in pointers:
        if not pointer.exists():  # `dvc add` would refuse a link to another disk
            pointer.write_text(f"outs:\n- path: {pointer.stem}\n  hash: md5\n")
    command = [sys.executable, "-m", "dvc", "commit", "--force", "--no-relink", *map(str, pointers)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        return f"The results are whole, but `dvc commit` failed: {done.stderr.strip()}"
    if "DVC_EXP_BASELINE_REV" in os.environ:  # `dvc exp run` saves only what git tracks
        subprocess.run(["git", "add", DECLARATIONS, *pointers], check=False)
    return f"Committed to DVC: {', '.join(map(str, pointers))}."


def declare(experiments: set[str]) -> None:
    """List the metrics, plots and models of these experiments, and of those listed before."""
    yaml = YAML()
    yaml.width = 200
    before = yaml.load(DECLARATIONS) if DECLARATIONS.exists() else {}
    names = experiments | {Path(file).parent.name for file in before.get("metrics", ())}
    declared: dict[str, Any] = {"metrics": [], "plots": [], "artifacts": {}}
    for name in sorted(names):
        results = Path("results", name)
        declared["metrics"] += [f"../{file}" for file in results.glob("metrics.json")]
        curves = sorted(results.glob("curves/*.csv"))
        for title, columns in CURVES.items() if curves else ():
            sources = {f"../{file}": list(columns) for file in curves}
            declared["plots"].append({f"{name}/{title}": {"x": "step", "y": sources}})
        declared["plots"] += [f"../{file}" for file in sorted(results.glob("figures/*.png"))]
        for card in sorted(Path("data", name).glob(f"models/*/*/{CARD_FILE}")):
            model = card.parent.relative_to("data")
            artifact = {"path": str(model), "type": "model"}
            declared["artifacts"][f"{name}-{model.parent.name}-{model.name}"] = artifact
    if declared != before:
        DECLARATIONS.parent.mkdir(exist_ok=True)
        with DECLARATIONS.open("w", encoding="utf-8") as file:
            file.write(HEADER)
            yaml.dump(declared, file)
