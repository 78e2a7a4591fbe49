"""Parts of the judge's loss: a cheap softmax over the vocabulary, and a label for each unit."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import torch

from sentorder.reranking.language.trie import Trie

# The softmax in training covers this many of the lowest token ids, which byte-pair encoding gives
# to the commonest tokens, and one in `VOCABULARY_STRIDE` of the others.
COMMON_TOKENS = 4096
VOCABULARY_STRIDE = 24


def sampled_log_probabilities(
    final_states: torch.Tensor, output_weights: torch.Tensor, trie: Trie
) -> torch.Tensor:
    """Return the log probability of each prediction, by a softmax over part of the vocabulary.

    That part has the targets, the commonest tokens and an evenly spaced sample of the others,
    each of which stands for its neighbors too. This makes training faster.
    """
    counts = np.zeros(len(output_weights))
    counts[trie.tokens.sum() % VOCABULARY_STRIDE :: VOCABULARY_STRIDE] = VOCABULARY_STRIDE
    counts[:COMMON_TOKENS] = 1
    counts[trie.prediction_targets] = 1
    vocabulary = np.flatnonzero(counts)
    logits = (final_states @ output_weights[vocabulary].T).float()
    log_probabilities = (logits + logits.new_tensor(np.log(counts[vocabulary]))).log_softmax(1)
    targets = np.searchsorted(vocabulary, trie.prediction_targets)
    return log_probabilities[trie.prediction_nodes, targets]


def unit_cross_entropy(unit_scores: torch.Tensor, orders: list[list[int]]) -> torch.Tensor:
    """Return the summed loss of preferring each unit after its gold predecessor to any other.

    `orders[0]` is the gold order. A list has only one right order, but this gives a label for each
    of its units, from the same forward pass.
    """
    # For each unit, its score after each of its predecessors. None marks either end of the text.
    scores_by_unit: dict[int | None, dict[int | None, torch.Tensor]] = defaultdict(dict)
    for order, scores in zip(orders, unit_scores, strict=True):
        for (predecessor, unit), score in zip(pairwise([None, *order, None]), scores, strict=True):
            scores_by_unit[unit].setdefault(predecessor, score)
    choices = (torch.stack(list(scores.values())) for scores in scores_by_unit.values())
    return -torch.stack([logits.log_softmax(0)[0] for logits in choices]).sum()
