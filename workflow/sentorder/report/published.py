"""Published figures. Those of sentence ordering are Keswani and Jhamtani's (INLG 2021)."""

from functools import cache
from importlib.resources import files

import pandas as pd

CYCLIC_PERCENT = {"SIND": 12.74, "NIPS": 17.41, "AAN": 12.84, "NSF": 70.47}
EPOCHS = 3  # over both directions of every pair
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


# Deshpande, Barzilay and Karger's slides (NAACL 2007), on 165 sections of a textbook.
SLIDES = {
    name: dict(
        zip(("mean_seconds", "median_seconds", "rouge_l", "optimal_percent"), row, strict=True)
    )
    for name, *row in (
        ("beam_1", 0.6, 0.4, 0.0234, 0.0),
        ("beam_80", 28.4, 19.3, 0.2373, 64.8),
        ("beam_1345", 368.6, 224.4, 0.2556, 100.0),
        ("ilp", 6536.2, 57.3, 0.2556, 100.0),
        ("color_coding", 73.8, 9.7, 0.2556, 100.0),
    )
}
SLIDES_CONVERGENCE = {"runs_for_90": 11, "runs_for_100": 35, "least_beam_width": 1345}

# ROUGE-1, -2 and -L of Brazinskas, Lapata and Titov (EMNLP 2020).
FEWSUM = {
    "Amazon": {"lead_of_each": (0.269, 0.049, 0.148), "FewSum": (0.336, 0.072, 0.215)},
    "Yelp": {"lead_of_each": (0.263, 0.047, 0.146), "FewSum": (0.373, 0.099, 0.228)},
}
