"""Figures that other papers published, for comparison with ours.

The BerTSP paper is Keswani and Jhamtani (INLG 2021). Its tables are in `bertsp.csv`.
"""

from functools import cache
from importlib.resources import files

import pandas as pd

# The percentage of the BerTSP paper's test documents whose graph has a cycle.
CYCLIC_PERCENT = {"SIND": 12.74, "NIPS": 17.41, "AAN": 12.84, "NSF": 70.47}
ENCODER = "bert-base-uncased"
EPOCHS = 3  # of the paper's training, each over both directions of every pair
# The paper's Table 8: the mean sentences per document, and the documents in each split.
SIZES = {
    "SIND": {"mean_length": 5, "train": 40155, "dev": 4990, "test": 5055},
    "NIPS": {"mean_length": 6, "train": 2448, "dev": 409, "test": 402},
    "AAN": {"mean_length": 5, "train": 8569, "dev": 962, "test": 2626},
    "NSF": {"mean_length": 9, "train": 96070, "dev": 10185, "test": 21580},
}

# From the talk on randomized decoding by Deshpande, Barzilay and Karger (NAACL 2007). They
# generated titles for 165 sections of a textbook.
TITLE_COLUMNS = ("mean_seconds", "median_seconds", "rouge_l", "optimal_percent")
TITLE_ROWS = {
    "beam_1": (0.6, 0.4, 0.0234, 0.0),
    "beam_80": (28.4, 19.3, 0.2373, 64.8),
    "beam_1345": (368.6, 224.4, 0.2556, 100.0),
    "ilp": (6536.2, 57.3, 0.2556, 100.0),
    "color_coding": (73.8, 9.7, 0.2556, 100.0),
}
TITLE_RESULTS = {
    decoder: dict(zip(TITLE_COLUMNS, row, strict=True)) for decoder, row in TITLE_ROWS.items()
}
TITLE_CONVERGENCE = {"runs_for_90": 11, "runs_for_100": 35, "least_beam_width": 1345}

# ROUGE-1, ROUGE-2 and ROUGE-L from Brazinskas, Lapata and Titov (EMNLP 2020).
FEWSUM = {
    "Amazon": {"lead_of_each": (0.269, 0.049, 0.148), "FewSum": (0.336, 0.072, 0.215)},
    "Yelp": {"lead_of_each": (0.263, 0.047, 0.146), "FewSum": (0.373, 0.099, 0.228)},
}


@cache
def published_results() -> dict[tuple[str, str, str, str], dict[str, float]]:
    """Return the BerTSP paper's metrics, keyed by dataset, subset, decoder and numbering."""
    with files(__package__).joinpath("bertsp.csv").open() as table:
        return pd.read_csv(table, index_col=[0, 1, 2, 3]).to_dict("index")
