"""Which unit follows which, as a language model sees it, at a cost that grows as the text does.

A long document's best orders are nearly all alike, so a choice among them alone mends little.
"""

import numpy as np
from scipy.special import log_softmax

from sentorder.reranking.language.model import TokenizedDocument

# All by dev documents. In a shorter one the shortlist sees as much as links would.
FEWEST_UNITS = 6
PREDECESSORS, OPENING_TOKENS = 8, 24
# Of the weights that were fitted to whole orders. Any unit on the same subject raises fluency.
FLUENCY_SHARE, VERDICT_SHARE = 0.4, 1.4


def likely_links(adjacency: np.ndarray) -> np.ndarray:
    """Mark each unit's likeliest predecessors, given what else those could be followed by."""
    others = np.where(np.eye(len(adjacency), dtype=bool), -np.inf, adjacency)
    ranks = (-log_softmax(others, axis=1)).argsort(0).argsort(0)
    return ranks < min(PREDECESSORS, len(adjacency) - 1)


def after(unit: int, text: TokenizedDocument) -> TokenizedDocument:
    """Return the text in which any unit's opening stands right after this one."""
    openings = [tokens[:OPENING_TOKENS] for tokens in text.following]
    return TokenizedDocument([*text.lead, *text.opening[unit]], openings, [], text.closing)


def advantages(worth: np.ndarray, were_read: np.ndarray) -> np.ndarray:
    """Say how much better a unit reads after each predecessor than after its average one.

    So a link that was not read gains and loses nothing.
    """
    return np.where(were_read, worth - worth.mean(0, where=were_read), 0)
