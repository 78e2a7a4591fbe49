"""Helpers for scoring links with a language model. A link is one unit right after another.

A long document's best orders are nearly all alike, so reranking them fixes little. Scoring only the
likely links costs time that is linear in the number of units.
"""

import numpy as np
from scipy.special import log_softmax

from sentorder.reranking.language.model import TokenizedDocument
from sentorder.reranking.settings import RerankerConfig

# These constants were all chosen on dev documents.
MIN_UNITS = 6  # in a shorter document, the shortlist gains as much as links would
# From this length on, the best order is seldom right. Adjacency then joins runs of units well, but
# precedence needs more weight to put those runs in order.
MIN_LONG_UNITS = 12
MAX_PREDECESSORS = 8  # the number of links into each unit that are scored
# The language model reads only the opening of a link's second unit. The openings of a document's
# units share a budget, since 8 tokens lower the links' log loss by 70% as much as 24 do, in half
# the time.
MAX_OPENING_TOKENS = 24
MIN_OPENING_TOKENS = 8
OPENING_TOKEN_BUDGET = 1440
# Without a trained weight for links, fluency counts for this share of its weight on whole orders,
# because any predecessor on the same subject raises it.
DEFAULT_FLUENCY_SHARE = 0.4


def link_weights(config: RerankerConfig) -> tuple[float, float]:
    """Return the weights of a link's fluency and of its judge score."""
    if config.link_weight is None:
        return DEFAULT_FLUENCY_SHARE * config.weight, config.link_judge_weight
    return config.link_weight, config.link_judge_weight


def link_log_probabilities(adjacency: np.ndarray) -> np.ndarray:
    """Return at [i, j] the log probability that j is the successor of i, by `adjacency` alone."""
    without_diagonal = np.where(np.eye(len(adjacency), dtype=bool), -np.inf, adjacency)
    return log_softmax(without_diagonal, axis=1)


def likely_links(adjacency: np.ndarray) -> np.ndarray:
    """Return a mask that is true at [i, j] if i is one of the likeliest predecessors of j.

    Each row is normalized first, so a predecessor is discounted if it has better successors.
    """
    ranks_in_column = (-link_log_probabilities(adjacency)).argsort(0).argsort(0)
    return ranks_in_column < min(MAX_PREDECESSORS, len(adjacency) - 1)


def openings_after(predecessor: int, document: TokenizedDocument) -> TokenizedDocument:
    """Return a document whose prefix ends with `predecessor`, and whose units are cut short.

    Its one-unit order `[j]` is the text of the link from `predecessor` to j.
    """
    prefix = [*document.prefix, *document.as_first[predecessor]]
    share = OPENING_TOKEN_BUDGET // len(document.as_later)
    length = min(max(share, MIN_OPENING_TOKENS), MAX_OPENING_TOKENS)
    openings = [tokens[:length] for tokens in document.as_later]
    return TokenizedDocument(prefix, openings, [], document.suffix)


def center_link_scores(link_scores: np.ndarray, is_scored: np.ndarray) -> np.ndarray:
    """Subtract from each link's score the mean over the scored links into the same unit.

    A link that was not scored gets 0, so it neither gains nor loses.
    """
    return np.where(is_scored, link_scores - link_scores.mean(0, where=is_scored), 0)
