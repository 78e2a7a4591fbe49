"""A trie of several texts, so that a language model processes each shared prefix only once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sentorder.reranking.language.output import LanguageModelOutput

MAX_BLOCK_QUERIES = 128


@dataclass(frozen=True)
class Trie:
    """A trie of token ids, whose nodes are numbered in depth-first order.

    A text's last token is predicted but is never an input, so it has no node. A prediction is a
    distinct pair of a node and a token that follows it in some text.
    """

    # One entry per node.
    tokens: np.ndarray
    depths: np.ndarray  # the node's position in its texts
    subtree_ends: np.ndarray  # the descendants of node t are range(t + 1, subtree_ends[t])
    # One entry per prediction.
    prediction_nodes: np.ndarray
    prediction_targets: np.ndarray
    # One entry per text: the indices of its predictions, in order.
    predictions_by_text: list[np.ndarray]

    @classmethod
    def from_texts(cls, texts: Sequence[list[int]]) -> "Trie":
        """Build the trie of these lists of token ids."""
        tokens: list[int] = []
        depths: list[int] = []
        subtree_ends = np.zeros(sum(map(len, texts)), int)
        prediction_indices: dict[tuple[int, int], int] = {}
        predictions_by_text = [np.empty(0, int)] * len(texts)
        path: list[int] = []  # the nodes of the current text
        # In sorted order, a text shares its longest prefix with the text just before it.
        for text_index in sorted(range(len(texts)), key=texts.__getitem__):
            inputs = texts[text_index][:-1]
            targets = texts[text_index][1:]
            shared = 0
            while shared < min(len(path), len(inputs)) and tokens[path[shared]] == inputs[shared]:
                shared += 1
            path[shared:] = range(len(tokens), len(tokens) + len(inputs) - shared)
            tokens += inputs[shared:]
            depths += range(shared, len(inputs))
            subtree_ends[path] = len(tokens)
            indices = [
                prediction_indices.setdefault(prediction, len(prediction_indices))
                for prediction in zip(path, targets, strict=True)
            ]
            predictions_by_text[text_index] = np.array(indices)
        prediction_nodes, prediction_targets = np.array(list(prediction_indices)).T
        return cls(
            np.array(tokens),
            np.array(depths),
            subtree_ends[: len(tokens)],
            prediction_nodes,
            prediction_targets,
            predictions_by_text,
        )

    def attention_blocks(self, nodes: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Split these sorted nodes into blocks, and yield (queries, keys, mask) for each.

        `queries` are the block's nodes. `keys` are their ancestors outside the block, and then the
        queries. `mask[i, j]` is true if key j is query i itself or one of its ancestors.
        """
        if not len(nodes):
            return
        # The sizes are nearly equal, since a small block takes longer per token.
        block_count = math.ceil(len(nodes) / MAX_BLOCK_QUERIES)
        for queries in np.array_split(nodes, block_count):
            others = np.setdiff1d(np.arange(queries[-1]), queries, assume_unique=True)
            next_queries = queries[np.searchsorted(queries, others)]
            ancestors = others[next_queries < self.subtree_ends[others]]
            keys = np.concatenate([ancestors, queries])
            mask = (keys <= queries[:, None]) & (queries[:, None] < self.subtree_ends[keys])
            yield queries, keys, mask

    def outputs_by_text(
        self, log_probabilities: np.ndarray, hidden_states: np.ndarray | None
    ) -> Iterator[LanguageModelOutput]:
        """Yield each text's output, from per-prediction log probabilities and per-node states."""
        for predictions in self.predictions_by_text:
            text_states = None
            if hidden_states is not None:
                text_states = hidden_states[self.prediction_nodes[predictions]]
            yield LanguageModelOutput(log_probabilities[predictions].astype(float), text_states)
