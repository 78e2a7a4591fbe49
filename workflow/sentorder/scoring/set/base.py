"""What the torch and int8 set scorers share: the network's constants, and tokenization.

For a document of n sentences, the network gives two matrices of logits:

    precedence[i, j], of shape (n, n)       i comes anywhere before j
    steps[i, j], of shape (n + 1, n + 1)    j comes right after i

In `steps`, index n is the document's boundary: `steps[n, j]` scores j as the first sentence, and
`steps[i, n]` scores i as the last.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from sentorder.corpora.documents import canonical_order
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.set.calibration import Calibration
from sentorder.support.errors import explain_out_of_memory

HEAD_FILE = "head.safetensors"
MIN_SENTENCE_TOKENS = 8  # no sentence is truncated to fewer
SENTENCES_PER_TOKENIZER_CALL = 4096
# The attention bias between tokens of different sentences, in the first and the last head.
# The other heads are evenly spaced between these.
CROSS_SENTENCE_BIAS_RANGE = (-8, -1)
MASKED_LOGIT = -1e4
# The number of features that identical tokens, and similar ones, give to a pair of sentences.
MATCH_FEATURES = 16
# The heads of the learned query-key scores between the tokens of two sentences.
LINK_HEADS = 4
LINK_HEAD_DIM = 32
# Two words' similarity rises from 0 to 1 as the cosine of their embeddings crosses this range.
SIMILAR_COSINE_RANGE = (0.45, 0.75)

TokenIds = list[list[int]]  # one document, with a list for each sentence
Logits = tuple[np.ndarray, np.ndarray]  # precedence and steps
EMPTY_DOCUMENT_LOGITS = (np.zeros((0, 0), np.float32), np.zeros((1, 1), np.float32))


class BaseSetScorer(Scorer):
    """The base class of the set scorers. A subclass supplies the tokenizer and the network."""

    max_sentence_tokens: int
    max_document_tokens: int
    calibration: Calibration

    @abstractmethod
    def token_ids(self, sentences: list[str]) -> TokenIds:
        """Return each sentence's token ids, with special tokens and without truncation."""

    @abstractmethod
    def predict(self, documents: Sequence[TokenIds]) -> list[Logits]:
        """Return the uncalibrated logits of each tokenized document."""

    @explain_out_of_memory()
    def score(self, documents: Sequence[Sequence[str]]) -> list[dict[str, np.ndarray]]:
        """Return each document's calibrated terms.

        Shuffling a document permutes its terms and changes no bit of them. Floating-point sums
        depend on their order, so the network always gets the sentences sorted by a hash.
        """
        orders = [canonical_order(document) for document in documents]
        reordered = []
        for document, order in zip(documents, orders, strict=True):
            reordered.append([document[i] for i in order])
        logits = self.predict(self.tokenize(reordered))
        scores = []
        for order, (precedence, steps) in zip(orders, logits, strict=True):
            inverse = np.argsort([*order, len(order)])  # the boundary stays last
            precedence = precedence[np.ix_(inverse[:-1], inverse[:-1])]
            steps = steps[np.ix_(inverse, inverse)]
            scores.append(self.calibration.terms(precedence, steps))
        return scores

    def truncated(self, document: Sequence[str]) -> list[int]:
        """Return the indices of the sentences that `truncate` shortens."""
        full = self.token_ids(list(document))
        return [i for i, ids in enumerate(self.truncate(full)) if len(ids) < len(full[i])]

    def tokenize(self, documents: Sequence[Sequence[str]]) -> list[TokenIds]:
        """Return the token ids of each document, truncated to this scorer's limits."""
        sentences = [sentence for document in documents for sentence in document]

        def encode_in_chunks() -> Iterator[list[int]]:
            for start in range(0, len(sentences), SENTENCES_PER_TOKENIZER_CALL):
                yield from self.token_ids(sentences[start : start + SENTENCES_PER_TOKENIZER_CALL])

        encoded = encode_in_chunks()
        return [self.truncate([next(encoded) for _ in document]) for document in documents]

    def truncate(self, document: TokenIds) -> TokenIds:
        """Truncate the sentences to the largest common limit at which the document fits.

        This bounds the memory of attention. A truncated sentence keeps its final special token.
        No sentence is cut below `MIN_SENTENCE_TOKENS`, so a very long document may still not fit.
        """
        limit = self.max_sentence_tokens
        while (
            limit > MIN_SENTENCE_TOKENS
            and sum(min(len(ids), limit) for ids in document) > self.max_document_tokens
        ):
            limit -= 1
        return [ids if len(ids) <= limit else [*ids[: limit - 1], ids[-1]] for ids in document]
