"""The model that comes with the package."""

from pathlib import Path

READY_NAME, READY = "general", Path(__file__).parents[1] / "ready"
READY_SCORER, READY_ENCODER = "set", "sentence-transformers/all-MiniLM-L6-v2"
