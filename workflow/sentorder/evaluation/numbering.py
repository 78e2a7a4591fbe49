"""Count the documents whose predicted order depends on how their sentences are numbered."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sentorder.evaluation.predictions import GIVEN

# Relative. Tied scores can differ a little, because a sum rounds differently in another order.
TIE_TOLERANCE = 1e-12


def numbering_effects(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Yield, for each decoder in one scorer's predictions, how many orders change and why.

    A document whose order changes counts under `time_limit` if any of its searches timed out.
    Otherwise it counts under `ties` if all its orders have the same score, or else under `leaks`.
    Imported orders have only one numbering, and are ignored.
    """
    rows = rows[rows["indexing"] != GIVEN]
    rows = rows.assign(order=[np.asarray(order).tobytes() for order in rows["order"]])
    for decoder, group in rows.groupby("decoder", sort=False):
        documents = group.groupby("id", sort=False)
        changed = documents["order"].nunique() > 1
        timed_out = documents["timed_out"].any()
        scores = documents["score"]
        tied = np.isclose(scores.min(), scores.max(), rtol=TIE_TOLERANCE, atol=0)
        yield {
            "decoder": decoder,
            "documents": len(changed),
            "changed": int(changed.sum()),
            "ties": int((changed & ~timed_out & tied).sum()),
            "time_limit": int((changed & timed_out).sum()),
            "leaks": int((changed & ~timed_out & ~tied).sum()),
        }
