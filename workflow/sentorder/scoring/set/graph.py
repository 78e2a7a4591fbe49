"""The set network on a BERT-like encoder, for one document. A test holds it to the torch one."""

from typing import Any

import numpy as np
from onnxruntime import InferenceSession

from sentorder.models.int8.encoder import Encoder, Layers
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.weights import Weights
from sentorder.scoring.set.design import (
    ACROSS_SENTENCES,
    ECHO_FEATURES,
    LINK_HEADS,
    LINK_WIDTH,
    MASKED,
    RELATED,
    Logits,
    Tokens,
)


def set_network(
    graph: GraphBuilder,
    config: dict[str, Any],
    weights: Weights,
    head: Weights,
    is_rounded: bool = True,
) -> tuple[Value, Value]:
    tokens, positions, starts = (
        graph.input(name, np.int64, 1) for name in ("tokens", "positions", "starts")
    )
    members, runs = graph.input("members", np.float32, 2), graph.input("runs", np.int64, 2)
    encoder = SetEncoder(graph, weights, config, is_rounded, members)
    words = encoder.words(tokens)
    hidden = encoder(words + encoder.places(positions))
    return Head(graph, head, members, runs)(hidden, words, tokens, starts)


def logits_of(network: InferenceSession, document: Tokens) -> Logits:
    n, lengths = len(document), np.array([len(sentence) for sentence in document])
    tokens, starts = np.concatenate(document), np.cumsum(lengths) - lengths
    sentences = np.repeat(np.arange(n), lengths)
    inputs = {
        "tokens": tokens,
        "positions": np.arange(len(tokens)) - starts[sentences],
        "starts": starts,
        "members": (np.arange(n)[:, None] == sentences).astype(np.float32),
        # Each sentence's tokens, filled up with its last, which changes no maximum.
        "runs": starts[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1),
    }
    pairs, singles = network.run(None, inputs)
    precedence, steps = pairs[..., 0] + singles[:, :1], np.empty((n + 1, n + 1), np.float32)
    steps[:n, :n], steps[n, :n], steps[:n, n] = pairs[..., 1], singles[:, 1], singles[:, 2]
    np.fill_diagonal(steps, MASKED)
    return precedence - precedence.T, steps


class SetEncoder(Encoder):
    def __init__(
        self, graph: GraphBuilder, weights: Weights, config: dict, is_rounded: bool, members: Value
    ) -> None:
        super().__init__(graph, weights, config, is_rounded)
        self.holders = members.permute(1, 0)

    def attention(self, queries: Value, keys: Value, values: Value) -> Value:
        """Head by head, so that the scores stay in the processor's cache.

        A bonus within a sentence acts as the penalty across them, and is a product like the rest.
        """
        graph, heads, attended = self.graph, self.config["num_attention_heads"], []
        for head, across in enumerate(np.linspace(*ACROSS_SENTENCES, heads).tolist()):
            asked = graph.Concat(graph.Gather(queries, head), self.holders * -across, axis=1)
            offered = graph.Concat(graph.Gather(keys, head), self.holders, axis=1)
            shares = graph.Softmax(asked @ offered.permute(1, 0))
            attended.append(shares @ graph.Gather(values, head))
        return graph.Concat(*attended, axis=1)


class Head(Layers):
    def __init__(self, graph: GraphBuilder, weights: Weights, members: Value, runs: Value) -> None:
        super().__init__(graph, weights)
        self.members, self.holders, self.runs = members, members.permute(1, 0), runs
        self.shares = members / members.sum(1, keep=True)

    def __call__(
        self, hidden: Value, words: Value, tokens: Value, starts: Value
    ) -> tuple[Value, Value]:
        graph = self.graph
        pooled = graph.Concat(graph.Gather(hidden, starts), self.shares @ hidden, axis=1)
        pooled = self.norm(pooled, "sentence.0")
        features = earlier, later, shared = [
            self.linear(pooled, "sentence.1", part, 3) for part in range(3)
        ]
        same = graph.Equal(tokens.unsqueeze(1), tokens).cast(np.float32)
        found = [
            self.same_tokens(hidden, same),
            self.related_tokens(hidden, words, same),
            self.learned_links(hidden),
        ]
        matches = graph.Concat(*found, *(each.permute(1, 0, 2) for each in found), axis=2)
        pairs = earlier.unsqueeze(1) + later + self.linear(shared.unsqueeze(1) * shared, "product")
        pairs = self.with_rivals(pairs + self.linear(matches, "matches.mix"))
        singles = self.linear(graph.Gelu(graph.Concat(*features, axis=1)), "single")
        return self.linear(graph.Gelu(pairs), "pair"), singles

    def same_tokens(self, hidden: Value, same: Value) -> Value:
        weights, gates = (self.linear(hidden, "matches.echo", part, 2) for part in range(2))
        counts = same @ self.holders
        held = self.holders.unsqueeze(2) * self.graph.Sigmoid(gates).unsqueeze(1)
        gates = (same @ held.reshape(0, -1)).reshape(0, -1, ECHO_FEATURES)
        others = (self.graph.Min(counts, 1.0).sum(1, keep=True) - 1.0).at_least(1.0)
        gates = gates / counts.at_least(1.0).unsqueeze(2)
        return self.squashed_sums((weights / others).unsqueeze(1) * gates)

    def related_tokens(self, hidden: Value, words: Value, same: Value) -> Value:
        graph, (low, high) = self.graph, RELATED
        directions = graph.LpNormalization(words - self.weights["matches.mean_word"])
        closeness = (directions @ directions.permute(1, 0) - low) / (high - low)
        closeness = graph.Clip(closeness, 0.0, 1.0) * graph.Sub(1.0, same)
        closest = self.best_in_each(closeness, 0).permute(1, 0) * graph.Sub(1.0, self.holders)
        shares = closest / closest.sum(1, keep=True).at_least(1.0)
        relative = self.linear(hidden, "matches.relative")
        return self.squashed_sums(shares.unsqueeze(2) * relative.unsqueeze(1))

    def learned_links(self, hidden: Value) -> Value:
        normed = self.norm(hidden, "matches.link.0")
        queries, keys = (
            self.linear(normed, "matches.link.1", part, 2).reshape(0, LINK_HEADS, LINK_WIDTH)
            for part in range(2)
        )
        scores = keys.permute(1, 0, 2) @ (queries / LINK_WIDTH**0.5).permute(1, 2, 0)
        return (self.best_in_each(scores, 1) @ self.shares.permute(1, 0)).permute(2, 1, 0)

    def best_in_each(self, scores: Value, axis: int) -> Value:
        by_sentence = self.graph.Gather(scores, self.runs, axis=axis)
        return self.graph.ReduceMax(by_sentence, [axis + 1], keepdims=0)

    def squashed_sums(self, values: Value) -> Value:
        sums = self.members @ values.reshape(0, -1)
        return self.graph.Asinh(sums.reshape(0, -1, ECHO_FEATURES))

    def with_rivals(self, pairs: Value) -> Value:
        graph = self.graph
        others = graph.Sub(1.0, graph.Sign(self.members @ self.holders))
        active = graph.Gelu(pairs) * others.unsqueeze(2)
        means = graph.Concat(active.sum(1), active.sum(0), axis=1)
        means = means / others.sum(1, keep=True).at_least(1.0)
        rows, columns = (self.linear(means, "rivals", part, 2) for part in range(2))
        return pairs + self.linear(active, "second") + rows.unsqueeze(1) + columns
