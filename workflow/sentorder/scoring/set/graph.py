"""The set network as an ONNX graph, for one document and a BERT or RoBERTa encoder.

It mirrors network.py and head.py, which explain the design, and a test compares the two versions.
Tensors here have no batch axis. The document's sentences are concatenated, and the inputs are:

    input_ids          (tokens,)
    position_ids       (tokens,)                restarting from 0 in each sentence
    sentence_starts    (sentences,)             the index of each sentence's first token
    sentence_mask      (sentences, tokens)      1 where the token is in the sentence
    token_indices      (sentences, longest)     the indices of each sentence's tokens
"""

from typing import Any

import numpy as np
from onnxruntime import InferenceSession

from sentorder.models.int8.encoder import EncoderBuilder, LayerBuilder
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.weights import Weights
from sentorder.scoring.set.base import (
    CROSS_SENTENCE_BIAS_RANGE,
    LINK_HEAD_DIM,
    LINK_HEADS,
    MASKED_LOGIT,
    MATCH_FEATURES,
    SIMILAR_COSINE_RANGE,
    Logits,
    TokenIds,
)


def build_set_graph(
    graph: GraphBuilder,
    config: dict[str, Any],
    encoder_weights: Weights,
    head_weights: Weights,
    is_quantized: bool = True,
) -> tuple[Value, Value]:
    """Build the encoder and the head, and return the outputs of `HeadBuilder.logits`."""
    input_ids = graph.input("input_ids", np.int64, 1)
    position_ids = graph.input("position_ids", np.int64, 1)
    sentence_starts = graph.input("sentence_starts", np.int64, 1)
    sentence_mask = graph.input("sentence_mask", np.float32, 2)
    token_indices = graph.input("token_indices", np.int64, 2)
    encoder = SetEncoderBuilder(graph, encoder_weights, config, is_quantized, sentence_mask)
    word_embeddings = encoder.word_embeddings(input_ids)
    embeddings = word_embeddings + encoder.position_and_type_embeddings(position_ids)
    hidden_states = encoder.encode(embeddings)
    head = HeadBuilder(graph, head_weights, sentence_mask, token_indices)
    return head.logits(hidden_states, word_embeddings, input_ids, sentence_starts)


def run_set_graph(session: InferenceSession, document: TokenIds) -> Logits:
    """Return the precedence and step logits of one tokenized document, which is not empty."""
    n = len(document)
    lengths = np.array([len(sentence) for sentence in document])
    input_ids = np.concatenate(document)
    starts = np.cumsum(lengths) - lengths
    sentence_ids = np.repeat(np.arange(n), lengths)
    # A short sentence is padded by repeating its last token, which does not change a maximum.
    offsets = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    inputs = {
        "input_ids": input_ids,
        "position_ids": np.arange(len(input_ids)) - starts[sentence_ids],
        "sentence_starts": starts,
        "sentence_mask": (np.arange(n)[:, None] == sentence_ids).astype(np.float32),
        "token_indices": starts[:, None] + offsets,
    }
    pair_logits, sentence_logits = session.run(None, inputs)
    earliness, first, last = sentence_logits.T
    precedence = pair_logits[..., 0] + earliness[:, None]
    steps = np.empty((n + 1, n + 1), np.float32)
    steps[:n, :n] = pair_logits[..., 1]
    steps[n, :n] = first
    steps[:n, n] = last
    np.fill_diagonal(steps, MASKED_LOGIT)
    return precedence - precedence.T, steps


class SetEncoderBuilder(EncoderBuilder):
    """A builder of an encoder whose attention is biased against tokens of other sentences."""

    def __init__(
        self,
        graph: GraphBuilder,
        weights: Weights,
        config: dict,
        is_quantized: bool,
        sentence_mask: Value,
    ) -> None:
        super().__init__(graph, weights, config, is_quantized)
        self.sentence_one_hot = sentence_mask.permute(1, 0)  # (tokens, sentences)

    def attention(self, query: Value, key: Value, value: Value) -> Value:
        """Compute attention one head at a time, so that the scores stay in the CPU's cache.

        Under the softmax, a bonus within a sentence equals a penalty across sentences. Appending
        the sentence's one-hot vector to the query and the key makes it part of their dot product.
        """
        graph = self.graph
        biases = np.linspace(*CROSS_SENTENCE_BIAS_RANGE, self.config["num_attention_heads"])
        head_outputs = []
        for head, bias in enumerate(biases.tolist()):
            head_query = graph.Gather(query, head)
            head_query = graph.Concat(head_query, self.sentence_one_hot * -bias, axis=1)
            head_key = graph.Concat(graph.Gather(key, head), self.sentence_one_hot, axis=1)
            attention_weights = graph.Softmax(head_query @ head_key.permute(1, 0))
            head_outputs.append(attention_weights @ graph.Gather(value, head))
        return graph.Concat(*head_outputs, axis=1)


class HeadBuilder(LayerBuilder):
    """A builder of the head, in float32. Its methods have the same names as those in head.py."""

    def __init__(
        self, graph: GraphBuilder, weights: Weights, sentence_mask: Value, token_indices: Value
    ) -> None:
        super().__init__(graph, weights)
        self.sentence_mask = sentence_mask
        self.sentence_one_hot = sentence_mask.permute(1, 0)  # (tokens, sentences)
        self.token_indices = token_indices
        self.mean_pooling = sentence_mask / sentence_mask.sum(1, keepdims=True)

    def logits(
        self, hidden_states: Value, word_embeddings: Value, input_ids: Value, sentence_starts: Value
    ) -> tuple[Value, Value]:
        """Return the logits of the pairs, (n, n, 2), and of the single sentences, (n, 3).

        A pair's are precedence and adjacency. A sentence's are earliness, first and last.
        """
        graph = self.graph
        cls_states = graph.Gather(hidden_states, sentence_starts)
        pooled = graph.Concat(cls_states, self.mean_pooling @ hidden_states, axis=1)
        pooled = self.layer_norm(pooled, "sentence.0")
        sentence_features = [self.linear(pooled, "sentence.1", chunk, 3) for chunk in range(3)]
        as_earlier, as_later, shared = sentence_features
        is_same_token = graph.Equal(input_ids.unsqueeze(1), input_ids).cast(np.float32)
        matches = [
            self.same_token_features(hidden_states, is_same_token),
            self.similar_token_features(hidden_states, word_embeddings, is_same_token),
            self.learned_link_features(hidden_states),
        ]
        reversed_matches = [features.permute(1, 0, 2) for features in matches]
        match_features = graph.Concat(*matches, *reversed_matches, axis=2)
        pairs = as_earlier.unsqueeze(1) + as_later
        pairs += self.linear(shared.unsqueeze(1) * shared, "product")
        pairs += self.linear(match_features, "matches.mix")
        pairs = self.add_competing_pairs(pairs)
        sentences = graph.Concat(*sentence_features, axis=1)
        sentence_logits = self.linear(graph.Gelu(sentences), "single")
        return self.linear(graph.Gelu(pairs), "pair"), sentence_logits

    def same_token_features(self, hidden_states: Value, is_same_token: Value) -> Value:
        """Return (n, n, MATCH_FEATURES) features of the tokens that two sentences share."""
        values = self.linear(hidden_states, "matches.echo", chunk=0, chunks=2)
        gate_logits = self.linear(hidden_states, "matches.echo", chunk=1, chunks=2)
        counts = is_same_token @ self.sentence_one_hot
        gates = self.sentence_one_hot.unsqueeze(2) * self.graph.Sigmoid(gate_logits).unsqueeze(1)
        gate_sums = (is_same_token @ gates.reshape(0, -1)).reshape(0, -1, MATCH_FEATURES)
        sentences_with_token = self.graph.Min(counts, 1.0).sum(1, keepdims=True)
        other_sentences = (sentences_with_token - 1.0).clamp_min(1.0)
        mean_gates = gate_sums / counts.clamp_min(1.0).unsqueeze(2)
        return self.asinh_of_sentence_sums((values / other_sentences).unsqueeze(1) * mean_gates)

    def similar_token_features(
        self, hidden_states: Value, word_embeddings: Value, is_same_token: Value
    ) -> Value:
        """Return (n, n, MATCH_FEATURES) features of similar but different tokens."""
        graph = self.graph
        low, high = SIMILAR_COSINE_RANGE
        directions = graph.LpNormalization(word_embeddings - self.weights["matches.mean_word"])
        similarity = (directions @ directions.permute(1, 0) - low) / (high - low)
        similarity = graph.Clip(similarity, 0.0, 1.0) * graph.Sub(1.0, is_same_token)
        best_similarity = self.max_per_sentence(similarity, 0).permute(1, 0)
        best_similarity *= graph.Sub(1.0, self.sentence_one_hot)
        match_weights = best_similarity / best_similarity.sum(1, keepdims=True).clamp_min(1.0)
        values = self.linear(hidden_states, "matches.relative")
        return self.asinh_of_sentence_sums(match_weights.unsqueeze(2) * values.unsqueeze(1))

    def learned_link_features(self, hidden_states: Value) -> Value:
        """Return (n, n, LINK_HEADS) features from learned query-key scores between tokens."""
        normalized = self.layer_norm(hidden_states, "matches.link.0")
        query = self.linear(normalized, "matches.link.1", chunk=0, chunks=2)
        query = query.reshape(0, LINK_HEADS, LINK_HEAD_DIM)
        key = self.linear(normalized, "matches.link.1", chunk=1, chunks=2)
        key = key.reshape(0, LINK_HEADS, LINK_HEAD_DIM)
        # The axes are (heads, keys, queries).
        scores = key.permute(1, 0, 2) @ (query / LINK_HEAD_DIM**0.5).permute(1, 2, 0)
        best_scores = self.max_per_sentence(scores, 1)
        return (best_scores @ self.mean_pooling.permute(1, 0)).permute(2, 1, 0)

    def max_per_sentence(self, scores: Value, axis: int) -> Value:
        """Reduce an axis from tokens to sentences, by the maximum over each sentence's tokens."""
        by_sentence = self.graph.Gather(scores, self.token_indices, axis=axis)
        return self.graph.ReduceMax(by_sentence, [axis + 1], keepdims=0)

    def asinh_of_sentence_sums(self, token_features: Value) -> Value:
        """Sum (tokens, n, MATCH_FEATURES) over each sentence's tokens, and apply asinh."""
        sums = self.sentence_mask @ token_features.reshape(0, -1)
        return self.graph.Asinh(sums.reshape(0, -1, MATCH_FEATURES))

    def add_competing_pairs(self, pairs: Value) -> Value:
        """Update each pair's features with the means of its row and its column."""
        graph = self.graph
        off_diagonal = graph.Sub(1.0, graph.Sign(self.sentence_mask @ self.sentence_one_hot))
        activations = graph.Gelu(pairs) * off_diagonal.unsqueeze(2)
        sums = graph.Concat(activations.sum(1), activations.sum(0), axis=1)
        means = sums / off_diagonal.sum(1, keepdims=True).clamp_min(1.0)
        row_updates = self.linear(means, "rivals", chunk=0, chunks=2)
        column_updates = self.linear(means, "rivals", chunk=1, chunks=2)
        pairs += self.linear(activations, "second")
        return pairs + row_updates.unsqueeze(1) + column_updates
