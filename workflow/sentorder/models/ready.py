"""The name, folder, scorer and encoder of the ready model, which ships with the package."""

from pathlib import Path

READY_NAME = "general"
READY_FOLDER = Path(__file__).parents[1] / "ready"
READY_SCORER = "set"
READY_ENCODER = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
