"""What a change of numbering really changes in a decoder's answers, and why."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sentorder.evaluation.predictions import GIVEN

TIE = 1e-12  # relative: sums round differently in another order


def numbering_effects(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Count, for each decoder in one scorer's predictions, the documents whose order varies.

    A document counts under `time_limit` if any search was cut short, else under `ties` if all its
    orders have the same score, and else under `leaks`.
    """
    rows = rows[rows["indexing"] != GIVEN]
    rows = rows.assign(order=[np.asarray(order).tobytes() for order in rows["order"]])
    for decoder, group in rows.groupby("decoder", sort=False):
        documents = group.groupby("id", sort=False)
        changed, cut = documents["order"].nunique() > 1, documents["timed_out"].any()
        tied = np.isclose(documents["score"].min(), documents["score"].max(), TIE, 0)
        yield {
            "decoder": decoder,
            "documents": len(changed),
            "changed": int(changed.sum()),
            "ties": int((changed & ~cut & tied).sum()),
            "time_limit": int((changed & cut).sum()),
            "leaks": int((changed & ~cut & ~tied).sum()),
        }
