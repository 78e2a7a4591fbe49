"""The card of a model folder: its scorer, settings, data and learning curve. It is written last."""

from sentorder.storage import Format

CARD = Format("model", 1)
CARD_FILE = "sentorder.json"
