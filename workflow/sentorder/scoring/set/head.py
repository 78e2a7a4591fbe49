"""The head of the set scorer: from the encoder's hidden states to logits of sentences and pairs.

The first axis of every tensor is the batch of documents, and n is the number of sentences.
`sentence_mask` has the shape (batch, n, tokens), and is 1 where the token is in the sentence.
Padding is in no sentence, and changes no score.

A sentence's earliness is a logit that is added to its precedence over every other sentence.

The attribute names of the modules are the keys of head.safetensors, so they must not change.
"""

import torch
from torch import nn
from torch.nn.functional import gelu, normalize, pad

from sentorder.scoring.set.base import (
    LINK_HEAD_DIM,
    LINK_HEADS,
    MASKED_LOGIT,
    MATCH_FEATURES,
    SIMILAR_COSINE_RANGE,
)

PAIR_FEATURES = 256


class Head(nn.Module):
    """The layers that score every sentence, and every ordered pair of sentences."""

    def __init__(self, mean_word_embedding: torch.Tensor, hidden_size: int) -> None:
        super().__init__()
        self.sentence = nn.Sequential(
            nn.LayerNorm(2 * hidden_size), nn.Linear(2 * hidden_size, 3 * PAIR_FEATURES)
        )
        self.product = nn.Linear(PAIR_FEATURES, PAIR_FEATURES)
        self.matches = TokenMatches(mean_word_embedding, hidden_size)
        # The next two belong to `add_competing_pairs`.
        self.second = nn.Linear(PAIR_FEATURES, PAIR_FEATURES)
        self.rivals = nn.Linear(2 * PAIR_FEATURES, 2 * PAIR_FEATURES)
        self.pair = nn.Linear(PAIR_FEATURES, 2)  # precedence and adjacency
        self.single = nn.Linear(3 * PAIR_FEATURES, 3)  # earliness, first and last

    def forward(
        self,
        hidden_states: torch.Tensor,
        word_embeddings: torch.Tensor,
        input_ids: torch.Tensor,
        position_ids: torch.Tensor,
        sentence_mask: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the precedence logits, (batch, n, n), and the step logits, (batch, n + 1, n + 1).

        Precedence is antisymmetric. In the step logits, the document's boundary has index 0 here,
        because n differs between the documents of a batch.
        """
        cls_states = (sentence_mask * (position_ids == 0)[:, None]) @ hidden_states
        mean_states = mean_pooling_weights(sentence_mask) @ hidden_states
        sentence_features = self.sentence(torch.cat([cls_states, mean_states], dim=2))
        as_earlier, as_later, shared = sentence_features.chunk(3, dim=-1)
        pairs = as_earlier[:, :, None] + as_later[:, None]
        pairs = pairs + self.product(shared[:, :, None] * shared[:, None])
        pairs = pairs + self.matches(hidden_states, word_embeddings, input_ids, sentence_mask)
        pairs = self.add_competing_pairs(pairs, sentence_mask)
        precedence, adjacency = self.pair(gelu(pairs)).unbind(-1)
        earliness, first, last = self.single(gelu(sentence_features)).unbind(-1)
        precedence = precedence + earliness[..., None]
        from_sentences = torch.cat([last[..., None], adjacency], dim=2)
        from_boundary = pad(first, (1, 0))[:, None]
        steps = torch.cat([from_boundary, from_sentences], dim=1)
        diagonal = torch.eye(steps.shape[1], device=steps.device) > 0
        return precedence - precedence.mT, steps.masked_fill(diagonal, MASKED_LOGIT)

    def add_competing_pairs(self, pairs: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
        """Apply a second layer to (batch, n, n, PAIR_FEATURES) pairs, with row and column means.

        Through the means, a pair sees the other pairs that its two sentences are in.
        """
        is_sentence = sentence_mask.amax(2)  # 0 for padding
        off_diagonal = 1 - torch.eye(is_sentence.shape[1], device=pairs.device)
        is_pair = is_sentence[:, :, None] * is_sentence[:, None] * off_diagonal
        activations = gelu(pairs) * is_pair[..., None]
        other_sentences = (is_sentence.sum(1) - 1).clamp(min=1)[:, None, None]
        means = torch.cat([activations.sum(2), activations.sum(1)], dim=-1) / other_sentences
        row_updates, column_updates = self.rivals(means).chunk(2, dim=-1)
        return pairs + self.second(activations) + row_updates[:, :, None] + column_updates[:, None]


class TokenMatches(nn.Module):
    """Features of the token-level matches between two sentences, which pooled vectors lose.

    For example, "a model" in one sentence and "the model" in another settle their order. Every
    method returns a tensor of shape (batch, n, n, features).
    """

    def __init__(self, mean_word_embedding: torch.Tensor, hidden_size: int) -> None:
        super().__init__()
        self.mean_word = nn.Buffer(mean_word_embedding.clone())
        self.echo = nn.Linear(hidden_size, 2 * MATCH_FEATURES)  # values and gates of same tokens
        self.relative = nn.Linear(hidden_size, MATCH_FEATURES)  # values of similar tokens
        self.link = nn.Sequential(  # queries and keys of learned links
            nn.LayerNorm(hidden_size), nn.Linear(hidden_size, 2 * LINK_HEADS * LINK_HEAD_DIM)
        )
        self.mix = nn.Linear(2 * (2 * MATCH_FEATURES + LINK_HEADS), PAIR_FEATURES)

    def forward(
        self,
        hidden_states: torch.Tensor,
        word_embeddings: torch.Tensor,
        input_ids: torch.Tensor,
        sentence_mask: torch.Tensor,
    ) -> torch.Tensor:
        """Project the three kinds of match, in both directions, to `PAIR_FEATURES` features."""
        matches = [
            self.same_token_features(hidden_states, input_ids, sentence_mask),
            self.similar_token_features(hidden_states, word_embeddings, input_ids, sentence_mask),
            self.learned_link_features(hidden_states, sentence_mask),
        ]
        reversed_matches = [features.transpose(1, 2) for features in matches]
        return self.mix(torch.cat([*matches, *reversed_matches], dim=-1))

    def same_token_features(
        self, hidden_states: torch.Tensor, input_ids: torch.Tensor, sentence_mask: torch.Tensor
    ) -> torch.Tensor:
        """Return features of the tokens of sentence i that also occur in sentence j.

        Each such token adds its value, times the mean gate of its occurrences in sentence j.
        """
        is_same_token = (input_ids[:, :, None] == input_ids[:, None]).float()
        values, gate_logits = self.echo(hidden_states).chunk(2, dim=-1)
        counts = is_same_token @ sentence_mask.mT  # of each token in each sentence
        gates = (sentence_mask.mT[..., None] * gate_logits.sigmoid()[:, :, None]).flatten(2)
        gates = (is_same_token @ gates).unflatten(2, (-1, MATCH_FEATURES))
        gates = gates / counts.clamp(min=1)[..., None]
        # A token that occurs in many sentences says little about any two of them.
        other_sentences = (counts.clamp(max=1).sum(2, keepdim=True) - 1).clamp(min=1)
        token_features = (values / other_sentences)[:, :, None] * gates
        return sum_per_sentence(token_features, sentence_mask).asinh()

    def similar_token_features(
        self,
        hidden_states: torch.Tensor,
        word_embeddings: torch.Tensor,
        input_ids: torch.Tensor,
        sentence_mask: torch.Tensor,
    ) -> torch.Tensor:
        """Return features of the tokens of sentence i that resemble different tokens of sentence j.

        Each token adds its value, weighted by its similarity to the closest token of sentence j.
        Similarity comes from the cosine of the centered word embeddings.
        """
        low, high = SIMILAR_COSINE_RANGE
        directions = normalize(word_embeddings - self.mean_word, dim=-1)
        similarity = ((directions @ directions.mT - low) / (high - low)).clamp(0, 1)
        similarity = similarity * (input_ids[:, :, None] != input_ids[:, None])
        # A token is not matched within its own sentence.
        best_similarity = max_per_sentence(similarity, sentence_mask) * (1 - sentence_mask.mT)
        match_weights = best_similarity / best_similarity.sum(2, keepdim=True).clamp(min=1)
        token_features = match_weights[..., None] * self.relative(hidden_states)[:, :, None]
        return sum_per_sentence(token_features, sentence_mask).asinh()

    def learned_link_features(
        self, hidden_states: torch.Tensor, sentence_mask: torch.Tensor
    ) -> torch.Tensor:
        """Return one feature per head, from learned query-key scores between tokens.

        Each token of sentence i takes its highest score with a token of j, and these are averaged.
        """
        projected = self.link(hidden_states).unflatten(2, (2, LINK_HEADS, LINK_HEAD_DIM))
        query, key = projected.unbind(2)
        # The axes are (batch, heads, queries, keys).
        scores = (query / LINK_HEAD_DIM**0.5).transpose(1, 2) @ key.permute(0, 2, 3, 1)
        best_scores = max_per_sentence(scores.flatten(1, 2), sentence_mask)
        best_scores = best_scores.unflatten(1, (LINK_HEADS, -1))
        return (mean_pooling_weights(sentence_mask)[:, None] @ best_scores).permute(0, 2, 3, 1)


def mean_pooling_weights(sentence_mask: torch.Tensor) -> torch.Tensor:
    """Return the (batch, n, tokens) matrix that averages over each sentence's tokens."""
    return sentence_mask / sentence_mask.sum(2, keepdim=True).clamp(min=1)


def sentence_of_each_token(sentence_mask: torch.Tensor) -> torch.Tensor:
    """Return each token's sentence index. Padding gets the extra index n, which callers drop."""
    is_padding = 1 - sentence_mask.sum(1, keepdim=True)
    return torch.cat([sentence_mask, is_padding], dim=1).argmax(1)


def sum_per_sentence(values: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
    """Reduce the second axis from tokens to sentences, by the sum over each sentence's tokens."""
    batch_size = len(sentence_mask)
    rows_per_document = sentence_mask.shape[1] + 1
    first_rows = rows_per_document * torch.arange(batch_size, device=values.device)[:, None]
    rows = sentence_of_each_token(sentence_mask) + first_rows
    flat_values = values.flatten(2).flatten(0, 1)
    sums = scatter_sum(flat_values, rows.flatten(), batch_size * rows_per_document, values.is_cuda)
    return sums.view(batch_size, rows_per_document, *values.shape[2:])[:, :-1]


def max_per_sentence(scores: torch.Tensor, sentence_mask: torch.Tensor) -> torch.Tensor:
    """Reduce the last of three axes from tokens to sentences, by the maximum in each sentence."""
    maxima = scores.new_zeros(*scores.shape[:2], sentence_mask.shape[1] + 1)
    index = sentence_of_each_token(sentence_mask)[:, None].expand_as(scores)
    return maxima.scatter_reduce(2, index, scores, "amax", include_self=False)[..., :-1]


def scatter_sum(
    values: torch.Tensor, rows: torch.Tensor, row_count: int, on_cuda: bool
) -> torch.Tensor:
    """Add each `values[i]` to row `rows[i]` of a matrix of zeros, deterministically.

    `index_put` is deterministic only on CUDA, and `index_add` only on the CPU.
    """
    zeros = values.new_zeros(row_count, values.shape[1])
    if on_cuda:
        return zeros.index_put((rows,), values, accumulate=True)
    return zeros.index_add(0, rows, values)
