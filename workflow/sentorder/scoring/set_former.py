"""The set network's calls as an earlier release took them: one document, and no axis for it.

Each decorator passes today's call straight through.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any

import torch
from torch import Tensor


def or_one_document(method: Callable[..., Tensor]) -> Callable[..., Tensor]:
    @wraps(method)
    def either(*args: Any, **named: Any) -> Tensor:
        given = signature(method).bind(*args, **named).arguments
        if given["members"].ndim == 3:
            return method(**given)
        return method(**{k: v[None] if isinstance(v, Tensor) else v for k, v in given.items()})[0]

    return either


def or_any_axes(best_in_each: Callable[..., Tensor]) -> Callable[..., Tensor]:
    @wraps(best_in_each)
    def either(scores: Tensor, members: Tensor) -> Tensor:
        if members.ndim == 3:
            return best_in_each(scores, members)
        best = best_in_each(scores.reshape(1, -1, scores.shape[-1]), members[None])
        return best.reshape(*scores.shape[:-1], len(members))

    return either


def or_pairs_alone(with_rivals: Callable[..., Tensor]) -> Callable[..., Tensor]:
    @wraps(with_rivals)
    def either(self: Any, pairs: Tensor, members: Tensor | None = None) -> Tensor:
        if members is not None:
            return with_rivals(self, pairs, members)
        return with_rivals(self, pairs[None], pairs.new_ones(1, len(pairs), 1))[0]

    return either


def or_sentence_numbers(forward: Callable[..., Any]) -> Callable[..., Any]:
    def of_one(
        self: Any,
        hidden: Tensor,
        words: Tensor,
        tokens: Tensor,
        positions: Tensor,
        sentences: Tensor,
    ) -> tuple[Tensor, Tensor]:
        members = torch.nn.functional.one_hot(sentences.long()).T.float()
        parts = (part[None] for part in (hidden, words, tokens, positions, members))
        (precedence,), (steps,) = forward(self, *parts)
        return precedence, steps.roll((-1, -1), (0, 1))

    @wraps(forward)
    def either(self: Any, hidden: Tensor, *args: Tensor, **named: Tensor) -> Any:
        return (forward if hidden.ndim == 3 else of_one)(self, hidden, *args, **named)

    return either


def or_embeddings(encode: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def of_embeddings(self: Any, hidden: Tensor, bias: Tensor) -> Tensor:
        for layer in self.encoder.encoder.layer:
            hidden = layer(hidden, attention_mask=bias)
        return hidden

    @wraps(encode)
    def either(self: Any, *args: Tensor, **named: Tensor) -> Tensor:
        return (of_embeddings if len(args) + len(named) == 2 else encode)(self, *args, **named)

    return either
