"""Commit each experiment's data to DVC, and declare its metrics, plots and models there."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from sentorder.models.card import CARD_FILE

DECLARATIONS_FILE = Path("data/dvc.yaml")
DECLARATIONS_HEADER = (
    "# The metrics, plots and models of each experiment that was run. The workflow writes it.\n"
)
# The columns of a learning curve that each plot shows.
CURVE_PLOTS = {"loss": ["train_loss", "dev_loss"], "dev_accuracy": ["dev_accuracy"]}


def commit_to_dvc(experiments: set[str], with_own_data: set[str]) -> str:
    """Put the experiments' data in DVC's cache, and return a message for the user, or "".

    Only the experiments in `with_own_data` get a new pointer file, data/<experiment>.dvc. The
    others use only shipped scores, which git already holds. data/dvc.yaml is updated for all.
    """
    write_declarations(experiments)
    pointers = []
    for name in sorted(experiments):
        pointer = Path("data", f"{name}.dvc")
        if Path("data", name).is_dir() and (name in with_own_data or pointer.exists()):
            pointers.append(pointer)
    if not pointers:
        return ""
    if not Path(".git").exists() or not Path(".dvc").is_dir():
        return "Nothing was committed to DVC, because this is not a git and DVC repository."
    for pointer in pointers:
        if not pointer.exists():  # written by hand, as `dvc add` refuses a link to another disk
            pointer.write_text(f"outs:\n- path: {pointer.stem}\n  hash: md5\n")
    command = [sys.executable, "-m", "dvc", "commit", "--force", "--no-relink", *map(str, pointers)]
    process = subprocess.run(command, capture_output=True, text=True)
    if process.returncode:
        return f"The results are complete, but `dvc commit` failed: {process.stderr.strip()}"
    if "DVC_EXP_BASELINE_REV" in os.environ:  # `dvc exp run` saves only what git tracks
        subprocess.run(["git", "add", DECLARATIONS_FILE, *pointers], check=False)
    return f"Committed to DVC: {', '.join(map(str, pointers))}."


def write_declarations(experiments: set[str]) -> None:
    """List the metrics, plots and models of experiments in data/dvc.yaml, keeping earlier ones."""
    yaml = YAML()
    yaml.width = 200
    previous = yaml.load(DECLARATIONS_FILE) if DECLARATIONS_FILE.exists() else {}
    previous_experiments = {Path(file).parent.name for file in previous.get("metrics", ())}
    declarations: dict[str, Any] = {"metrics": [], "plots": [], "artifacts": {}}
    for name in sorted(experiments | previous_experiments):
        metrics_files = Path("results", name).glob("metrics.json")
        declarations["metrics"] += [f"../{file}" for file in metrics_files]
        declarations["plots"] += plot_declarations(name)
        declarations["artifacts"] |= model_declarations(name)
    if declarations != previous:
        DECLARATIONS_FILE.parent.mkdir(exist_ok=True)
        with DECLARATIONS_FILE.open("w", encoding="utf-8") as file:
            file.write(DECLARATIONS_HEADER)
            yaml.dump(declarations, file)


def plot_declarations(experiment: str) -> list[Any]:
    """Return the `plots` entries for an experiment's learning curves and figures."""
    results = Path("results", experiment)
    plots: list[Any] = []
    curves = sorted(results.glob("curves/*.csv"))
    if curves:
        for plot_name, columns in CURVE_PLOTS.items():
            # Each file gets its own list, because YAML would write a shared one as an alias.
            columns_by_file = {f"../{file}": list(columns) for file in curves}
            plots.append({f"{experiment}/{plot_name}": {"x": "step", "y": columns_by_file}})
    plots += [f"../{file}" for file in sorted(results.glob("figures/*.png"))]
    return plots


def model_declarations(experiment: str) -> dict[str, Any]:
    """Return the `artifacts` entries for an experiment's models."""
    artifacts = {}
    for card_file in sorted(Path("data", experiment).glob(f"models/*/*/{CARD_FILE}")):
        model = card_file.parent.relative_to("data")
        name = f"{experiment}-{model.parent.name}-{model.name}"
        artifacts[name] = {"path": str(model), "type": "model"}
    return artifacts
