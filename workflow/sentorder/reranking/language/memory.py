"""What a language model has computed for earlier texts, so that it need not compute it again."""

import numpy as np

from sentorder.reranking.language.trie import Trie

ROOT = -1  # the id of the empty prefix


class Memory:
    """A language model's results by prefix. A prefix is the start of a text, and has an integer id.

    One memory serves one model, on one thread, and either always or never with hidden states.
    """

    def __init__(self) -> None:
        self.ids: dict[tuple[int, int], int] = {}  # by the id of the parent, and the last token
        self.log_probabilities: dict[int, float] = {}  # of the prefix's last token
        self.hidden_states: dict[int, np.ndarray] = {}
        # Each layer's keys and values, of shape (1, heads, rows, head_dim), and each prefix's row.
        self.kv_cache: list[np.ndarray] = []
        self.kv_rows: dict[int, int] = {}

    def identify(self, trie: Trie) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids of the prefixes that end with each node, and with each prediction."""
        node_ids = []
        path = [ROOT]
        for token, depth in zip(trie.tokens.tolist(), trie.depths.tolist(), strict=True):
            path[depth + 1 :] = [self.id_of(path[depth], token)]
            node_ids.append(path[-1])
        parents = [node_ids[node] for node in trie.prediction_nodes]
        prediction_ids = list(map(self.id_of, parents, trie.prediction_targets.tolist()))
        return np.array(node_ids), np.array(prediction_ids)

    def id_of(self, parent: int, token: int) -> int:
        """Return the id of the prefix that adds `token` to the prefix `parent`."""
        return self.ids.setdefault((parent, token), len(self.ids))

    def replace_kv_cache(self, ids: np.ndarray, kv_cache: list[np.ndarray]) -> None:
        """Keep only these keys and values, which have one row for each of `ids`."""
        self.kv_cache = kv_cache
        self.kv_rows = {prefix: row for row, prefix in enumerate(ids.tolist())}

    def extend_kv_cache(self, ids: np.ndarray, kv_cache: list[np.ndarray]) -> None:
        """Add the last rows of these keys and values, one for each of `ids`."""
        row_count = self.kv_cache[0].shape[2]
        self.kv_rows |= {prefix: row for row, prefix in enumerate(ids.tolist(), row_count)}
        self.kv_cache = [
            np.concatenate([old, new[:, :, -len(ids) :]], axis=2)
            for old, new in zip(self.kv_cache, kv_cache, strict=True)
        ]
