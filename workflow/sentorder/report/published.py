"""The figures of Keswani and Jhamtani (INLG 2021), Tables 2 to 6 and 8."""

from functools import cache
from importlib.resources import files

import pandas as pd

CYCLIC_PERCENT = {"SIND": 12.74, "NIPS": 17.41, "AAN": 12.84, "NSF": 70.47}
SIZES = {
    "SIND": {"mean_length": 5, "train": 40155, "dev": 4990, "test": 5055},
    "NIPS": {"mean_length": 6, "train": 2448, "dev": 409, "test": 402},
    "AAN": {"mean_length": 5, "train": 8569, "dev": 962, "test": 2626},
    "NSF": {"mean_length": 9, "train": 96070, "dev": 10185, "test": 21580},
}


@cache
def published_results() -> dict[tuple[str, str, str, str], dict[str, float]]:
    """Return the metrics by dataset, subset, decoder and indexing."""
    with files(__package__).joinpath("bertsp.csv").open() as table:
        return pd.read_csv(table, index_col=[0, 1, 2, 3]).to_dict("index")
